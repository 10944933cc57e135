"""Checking a provider's key and address, for any form that takes them."""

from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.utils.translation import gettext

from chatapp.config.providers import KEY, checked_url
from streaming.providers.protocols import PROTOCOLS


def check_key(key: str) -> None:
    if not KEY.fullmatch(key):
        raise ValidationError(
            gettext("This holds a space or a character that no key has.")
        )


def checked_base_url(url: str, protocol: str) -> str:
    if "@" in url:
        raise ValidationError(gettext("Keep passwords out of the URL."))
    try:
        return checked_url("base_url", url, protocol)
    except ImproperlyConfigured:
        client = PROTOCOLS[protocol].client
        advice = gettext(
            "It must be a URL such as %(example)s, and must not end in %(path)s."
        )
        path = next(filter(url.rstrip("/").endswith, client.own_paths), None)
        facts = {"example": client.example_url, "path": path or client.own_paths[0]}
        raise ValidationError(advice % facts) from None
