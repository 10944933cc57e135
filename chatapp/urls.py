from allauth.account import views as allauth
from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import path

from chatapp.accounts import views as accounts
from chatapp.web import answers, conversations

admin.site.site_header = admin.site.site_title = "Holdfast"
# One sign-in page for everyone, so that its throttling covers admins too.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

urlpatterns = [
    path("", conversations.chat, name="new-chat"),
    path("chats/<uuid:conversation_id>/", conversations.chat, name="chat"),
    path("local-model/", conversations.local_model, name="local-model"),
    path("answers/<int:answer_id>/stream/", answers.stream, name="stream"),
    path("answers/<int:answer_id>/stop/", answers.stop, name="stop"),
    path("answers/<int:answer_id>/retry/", answers.retry, name="retry"),
    path("accounts/login/", accounts.SignIn.as_view(), name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/password/", allauth.password_change, name="account_change_password"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/setup/<str:token>/", accounts.setup, name="setup"),
    path("admin/", admin.site.urls),
]

handler500 = "chatapp.web.errors.server_error"
