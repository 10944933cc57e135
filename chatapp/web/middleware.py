from contextlib import suppress
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation
from django.utils.deprecation import MiddlewareMixin

from chatapp.web import operations

# Probes come straight to a process, by whatever address it has.
_PROBES = {
    "/healthz": operations.health,
    "/readyz": operations.ready,
    "/metrics": operations.metrics,
}


class PublicUrlMiddleware(MiddlewareMixin):
    """Names the setting to change, where Django would give a bare 400 or a loop."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if probe := _PROBES.get(request.path):
            return probe(request)
        try:
            request.get_host()
        except DisallowedHost:
            return operations.plain(
                "Holdfast does not know this address as its own. Set CHAT_PUBLIC_URL "
                "to the one in the browser's address bar, and restart.",
                400,
            )
        if settings.SESSION_COOKIE_SECURE and not request.is_secure():
            return operations.plain(
                f"CHAT_PUBLIC_URL is {settings.PUBLIC_URLS[0]}, but this request did "
                "not come by HTTPS. If it did, the proxy must send X-Forwarded-Proto.",
                400,
            )
        return None


class ReaderLocaleMiddleware(MiddlewareMixin):
    """The user's language or else the browser's, and the browser's time zone."""

    def process_request(self, request: HttpRequest) -> None:
        chosen = getattr(request.user, "language", "")
        translation.activate(chosen or translation.get_language_from_request(request))
        timezone.deactivate()
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            timezone.activate(ZoneInfo(request.COOKIES.get("timezone", "UTC")))
