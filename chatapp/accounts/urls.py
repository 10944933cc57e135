from allauth.account import views as allauth
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.generic import RedirectView, TemplateView

from chatapp.accounts import views
from chatapp.accounts.repeats import once_per_form, once_per_form_despite_sign_out

_SIGN_ON = "oidc/<slug:provider_id>/login/"

_change_password = once_per_form_despite_sign_out(views.ChangePassword.as_view())
_set_password = once_per_form(views.SetPassword.as_view())
_signup_closed = TemplateView.as_view(template_name="account/signup_closed.html")

urlpatterns = [
    path("login/", views.SignIn.as_view(), name="account_login"),
    path("logout/", once_per_form(allauth.logout), name="account_logout"),
    path("signup/", once_per_form(views.SignUp.as_view()), name="account_signup"),
    path("signup/closed/", login_not_required(_signup_closed), name="signup-closed"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("password/", _change_password, name="account_change_password"),
    path("password/<uidb64>/<token>/", _set_password, name="set-password"),
    path("setup/<str:token>/", views.setup, name="setup"),
    path(_SIGN_ON, views.sign_on, {"step": "login"}, "openid_connect_login"),
    path(
        f"{_SIGN_ON}callback/",
        views.sign_on,
        {"step": "callback"},
        "openid_connect_callback",
    ),
    path(
        "oidc/cancelled/",
        RedirectView.as_view(url="/"),
        name="socialaccount_login_cancelled",
    ),
]
