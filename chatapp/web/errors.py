"""Error pages that say what to do. They use no database, which may be the trouble."""

import sys

from django import db
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

DATABASE_AWAY = (db.OperationalError, db.InterfaceError, db.InternalError)


def error_page(status: int, title: str, advice: str) -> HttpResponse:
    html = render_to_string("error.html", {"title": title, "advice": advice})
    return HttpResponse(html, status=status)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), DATABASE_AWAY):
        advice = _("The database is not available just now. Try again in a moment.")
        return error_page(503, _("Back shortly"), advice)
    return error_page(
        500, _("Something went wrong"), _("Something went wrong here. Try again.")
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if reason.startswith(("Origin checking", "Referer checking")):
        advice = _(
            "This request came from an address that Holdfast does not know as its own. "
            "An admin can set CHAT_PUBLIC_URL to the one in the browser's address bar."
        )
    else:
        advice = _(
            "This page has expired, or cookies are off. Reload it, and try again."
        )
    return error_page(403, _("That was not accepted"), advice)
