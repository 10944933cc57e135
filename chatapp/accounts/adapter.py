"""Where Holdfast differs from django-allauth's defaults."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.conf import settings
from django.contrib import messages
from django.core.cache import cache
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext

from chatapp import limits
from chatapp.accounts import first_admin, inactive
from chatapp.accounts.models import User

logger = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        # The first account has to be the admin's, or nobody could approve it.
        return settings.SIGNUP != "closed" and not first_admin.is_needed()

    def new_user(self, request: HttpRequest) -> User:
        return User(is_active=False, awaits_approval=True)

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        return inactive.turn_away(request, user)

    def add_message(
        self,
        request: HttpRequest,
        level: int,
        message_template: str | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        # Signing in leads to a chat, which shows no messages. It would turn up later.
        if message_template != "account/messages/logged_in.txt":
            super().add_message(request, level, message_template, *args, **kwargs)
        if message_template == "socialaccount/messages/account_connected_other.txt":
            advice = gettext(
                "Signing in with it before may have made that account. "
                "Ask an admin to unlink it, and then try again."
            )
            messages.info(request, advice)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **given: str) -> str:
        """allauth's own has the Host header in it, which a guesser could vary."""
        return given.get("username", "").lower()


class SignOnAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest, sociallogin: object) -> bool:
        if settings.OIDC_SIGNUP == "closed" or first_admin.is_needed():
            # allauth would say so at the callback's address, which cannot be reloaded.
            raise ImmediateHttpResponse(redirect("signup-closed"))
        return True

    def new_user(self, request: HttpRequest, sociallogin: SocialLogin) -> User:
        has_left = cache.get(_departure(sociallogin.account))
        is_open = settings.OIDC_SIGNUP == "open" and not has_left
        return User(is_active=is_open, awaits_approval=not is_open)

    def get_connect_redirect_url(self, request: HttpRequest, account: object) -> str:
        return reverse("account")

    def on_authentication_error(
        self, request: HttpRequest, provider: object, **facts: Any
    ) -> None:
        cause = type(facts["exception"]).__name__ if facts["exception"] else None
        logger.warning("single sign-on failed", extra={"error": cause})


@receiver(post_delete, sender=SocialAccount)
def _remember_departure(instance: SocialAccount, **_: Any) -> None:
    """Or deleting one's account and signing in again would bring a new budget."""
    cache.set(_departure(instance), True, limits.DEPARTURE_SECONDS)


def _departure(account: SocialAccount) -> str:
    return salted_hmac("holdfast.departures", account.uid).hexdigest()
