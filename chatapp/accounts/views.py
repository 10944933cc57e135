import logging
from typing import Any

from allauth.account.views import LoginView, PasswordChangeView, SignupView
from csp.decorators import csp_replace
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chatapp.accounts import first_admin, inactive
from chatapp.accounts.greeting import greet
from chatapp.accounts.repeats import once_per_form
from chatapp.locks import exclusive

logger = logging.getLogger(__name__)

# Browsers hold a form's redirects to this rule too, and a provider's lead anywhere.
may_lead_to_sign_on = csp_replace({"form-action": None} if settings.OIDC else {})


@method_decorator(may_lead_to_sign_on, name="dispatch")
class SignIn(LoginView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> Any:
        return super().get_context_data(
            needs_setup=first_admin.is_needed(),
            may_sign_up=settings.SIGNUP != "closed",
            sign_on=settings.OIDC and settings.OIDC["name"],
            **kwargs,
        )


class SignUp(SignupView):  # type: ignore[misc]
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        # Locked, so that the name is still free when the account is saved.
        with exclusive("signup"):
            if self._has_asked_already():
                return redirect("account_inactive")
            return super().post(request, *args, **kwargs)

    def _has_asked_already(self) -> bool:
        user, typed = inactive.turned_away(self.request), self.request.POST
        return (
            user is not None
            and user.username == typed.get("username")
            and user.check_password(typed.get("password1", ""))
        )


@login_not_required
@require_safe
@never_cache
def account_inactive(request: HttpRequest) -> HttpResponse:
    user = inactive.turned_away(request)
    if user and not user.is_active:
        context = {"awaits_approval": user.awaits_approval}
        return render(request, "account/account_inactive.html", context)
    if user and not request.user.is_authenticated:
        messages.success(request, _("Your account is ready. You can sign in now."))
    return redirect("account_login")


class ChangePassword(PasswordChangeView):  # type: ignore[misc]
    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        # A password would outlast the account at the single sign-on provider.
        if not request.user.has_usable_password():
            return redirect("account")
        return super().dispatch(request, *args, **kwargs)

    def get_success_url(self) -> str:
        return reverse("account")  # which shows the confirmation


class SetPassword(PasswordResetConfirmView):
    template_name = "account/password_set.html"
    post_reset_login = True
    success_url = reverse_lazy("new-chat")

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        super().form_valid(form)
        return greet(self.request, _("Your password is set."))

    def render_to_response(self, context: Any, **kwargs: Any) -> HttpResponse:
        if not self.validlink and self.user == self.request.user:
            return greet(self.request, _("That link has been used already."))
        return super().render_to_response(context, **kwargs)


@login_not_required
@never_cache
@once_per_form
def setup(request: HttpRequest, token: str) -> HttpResponse:
    is_genuine = first_admin.is_genuine(token)
    # Checked before the lock too, so that strangers cannot queue on it.
    if is_genuine and first_admin.is_needed():
        form = first_admin.FirstAdminForm(request.POST or None)
        if not form.is_valid():
            return render(request, "account/setup.html", {"form": form})
        with exclusive("setup"):
            if first_admin.is_needed():
                login(request, form.save())
                return greet(request, _("Your account is ready."))
    if is_genuine and request.user.is_authenticated:
        return greet(request, _("That link has been used already."))
    return render(request, "account/setup_closed.html", status=404)


@login_not_required
def sign_on(request: HttpRequest, provider_id: str, step: str) -> HttpResponseBase:
    """allauth's two views, loaded only by a site that uses them."""
    if not settings.OIDC:
        raise Http404
    if step == "login" and request.method != "POST":
        return redirect("account_login")
    from allauth.socialaccount.providers.oauth2.client import OAuth2Error
    from allauth.socialaccount.providers.openid_connect import views
    from requests import RequestException

    try:
        response: HttpResponseBase = getattr(views, step)(request, provider_id)
    except (RequestException, OAuth2Error, KeyError) as error:  # it is away, or no OIDC
        logger.warning("single sign-on failed", extra={"error": type(error).__name__})
        return render(request, "socialaccount/authentication_error.html", status=502)
    return response
