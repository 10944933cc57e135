"""One sentence for the chat page that a form leads to.

That page shows none of Django's messages: it fetches itself in the background, and
would take those that are meant for another tab.
"""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

_KEY = "greeting"


def greet(request: HttpRequest, news: str) -> HttpResponse:
    signed_in = _("You are signed in as %s.") % request.user.get_username()
    announce(request, f"{news} {signed_in}")
    return redirect("new-chat")


def announce(request: HttpRequest, news: str) -> None:
    request.session[_KEY] = news


def context(request: HttpRequest) -> dict[str, Any]:
    """Lazy, so that only a page that shows the greeting takes it."""
    return {"take_greeting": partial(_take, request)}


def _take(request: HttpRequest) -> str:
    is_fetch = request.headers.get("Sec-Fetch-Dest", "document") != "document"
    return "" if is_fetch else getattr(request, "session", {}).pop(_KEY, "")
