from allauth.account import views as allauth
from django.urls import path
from django.views.generic import RedirectView

from chatapp.accounts import views

_SIGN_ON = "oidc/<slug:provider_id>/login/"

urlpatterns = [
    path("login/", views.SignIn.as_view(), name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("signup/", allauth.signup, name="account_signup"),
    path("password/", views.ChangePassword.as_view(), name="account_change_password"),
    path(
        "password/<uidb64>/<token>/", views.SetPassword.as_view(), name="set-password"
    ),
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
