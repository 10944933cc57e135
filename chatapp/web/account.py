"""A user's own account: allowance, privacy, and the way out."""

from typing import Any

from allauth.socialaccount.models import SocialAccount
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from chatapp.accounts.models import User
from chatapp.accounts.repeats import once_per_form_despite_sign_out
from chatapp.accounts.views import may_lead_to_sign_on
from chatapp.chat import deletion
from chatapp.spending import allowances
from chatapp.web import errors, imports
from chatapp.web.access import user_of

_WAYS_IN = {
    "account_login",
    "account_signup",
    "openid_connect_login",
    "set-password",
    "setup",
}


class DeleteAccountForm(forms.Form):
    username = forms.CharField(label=gettext_lazy("Type your username to confirm"))

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args)
        self._user = user

    def clean_username(self) -> None:
        if self._user.is_last_admin:
            raise forms.ValidationError(
                gettext("You are the only admin. Make someone else an admin first.")
            )
        if self.cleaned_data["username"] != self._user.username:
            raise forms.ValidationError(gettext("That is not your username."))


@require_safe
@never_cache
def usage(request: HttpRequest) -> HttpResponse:
    limits = allowances.Limits(user_of(request).id)
    context = {
        "limits": limits.statuses(),
        "month": limits.used_since(allowances.periods()["monthly"][0]),
    }
    return render(request, "settings/usage.html", context)


@require_safe
@never_cache
def data(request: HttpRequest) -> HttpResponse:
    context = {
        "scope": settings.REVIEW_SCOPE,
        "retention_days": settings.RETENTION_DAYS,
        **imports.context_for(user_of(request)),
    }
    return render(request, "settings/data.html", context)


@require_safe
@never_cache
@may_lead_to_sign_on
def overview(request: HttpRequest) -> HttpResponse:
    context = {
        "sign_on": settings.OIDC and settings.OIDC["name"],
        "is_linked": SocialAccount.objects.filter(user=user_of(request)).exists(),
        "is_in_dialog": request.headers.get("Sec-Fetch-Dest") == "empty",
    }
    return render(request, "settings/account.html", context)


@once_per_form_despite_sign_out
@require_http_methods(["GET", "POST"])
@never_cache
def delete(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = DeleteAccountForm(request.POST or None, user=user)
    if not form.is_valid():
        status = 400 if form.is_bound else 200
        return render(request, "account/delete.html", {"form": form}, status=status)
    deletion.delete_account(user)
    logout(request)
    messages.success(request, gettext("Your account has been deleted."))
    return redirect("account_login")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in changes the token, so a second tab's form for that has the old one.

    Its work is done. Nothing of it is accepted, and its page says where things stand.
    """
    route = request.resolver_match and request.resolver_match.url_name
    if route in _WAYS_IN and request.user.is_authenticated:
        return redirect(request.get_full_path())
    return errors.csrf_failure(request, reason)
