"""The link that sets a password, for an invitation and a reset alike."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from chatapp.accounts.models import User


def new_password_link(request: HttpRequest, user: User) -> str:
    """This voids the user's password, sessions and earlier links."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    uid = urlsafe_base64_encode(str(user.id).encode())
    path = reverse("set-password", args=[uid, default_token_generator.make_token(user)])
    site = next(iter(settings.PUBLIC_URLS), None)
    return f"{site}{path}" if site else request.build_absolute_uri(path)


def still_works(link: str, user: User) -> bool:
    token = link.rstrip("/").rpartition("/")[2]
    return user.is_active and default_token_generator.check_token(user, token)
