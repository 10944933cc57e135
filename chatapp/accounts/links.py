"""The link that sets a password, for an invitation and a reset alike."""

from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from chatapp.accounts.models import User
from chatapp.addresses import public_address


def new_password_link(request: HttpRequest, user: User) -> str:
    """This voids the user's password, sessions and earlier links."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    uid = urlsafe_base64_encode(str(user.id).encode())
    path = reverse("set-password", args=[uid, default_token_generator.make_token(user)])
    return public_address(request, path)


def still_works(link: str, user: User) -> bool:
    token = link.rstrip("/").rpartition("/")[2]
    return user.is_active and default_token_generator.check_token(user, token)
