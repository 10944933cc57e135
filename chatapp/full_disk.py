"""Saying that the disk is full, in the form that each kind of caller reads.

A request's body goes to a temporary file before Django sees it, so the news can come
from the server, from Django's handler, or from a view.
"""

import sys
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from chatapp import disk
from chatapp.api import errors as api_errors
from chatapp.api import views as api_views
from chatapp.live.handoff import Asgi, Receive, Send, send_whole
from chatapp.web.errors import error_page


def response(path: str) -> HttpResponse:
    if path.startswith("/v1/"):
        message = "The server's disk is full or failing."
        return api_errors.for_now(503, "disk_full", message).as_response()
    advice = _("The server's disk is full or failing. Tell an admin.")
    if path == reverse("upload"):
        return JsonResponse({"error": advice}, status=503)
    return error_page(503, _("That was not saved"), advice)


def early_response(path: str, accept_language: bytes) -> HttpResponse:
    """For a request that no middleware has seen, so the browser's language decides."""
    request = HttpRequest()
    request.META["HTTP_ACCEPT_LANGUAGE"] = accept_language.decode("latin-1")
    with translation.override(translation.get_language_from_request(request)):
        return response(path)


def server_error(request: HttpRequest) -> HttpResponse:
    if disk.is_full(sys.exception()):
        return response(request.path)
    return api_views.server_error(request)


class BodyGuard:
    """Django's handler lets an error escape when it cannot keep a request's body."""

    def __init__(self, django: Asgi) -> None:
        self._django = django

    async def __call__(
        self, scope: dict[str, Any], receive: Receive, send: Send
    ) -> None:
        try:
            await self._django(scope, receive, send)
        except OSError as error:
            if not disk.is_full(error):
                raise
            language = dict(scope["headers"]).get(b"accept-language", b"")
            await send_whole(early_response(scope["path"], language), [], send)
