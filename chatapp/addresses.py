"""Addresses that people pass on."""

from django.conf import settings
from django.http import HttpRequest


def public_address(request: HttpRequest, path: str) -> str:
    """It is for use elsewhere, so it has the site's first address if there is one."""
    sites: list[str] = settings.PUBLIC_URLS
    return sites[0] + path if sites else request.build_absolute_uri(path)
