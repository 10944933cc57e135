"""The chat page. Every change ends by showing it, with or without JavaScript."""

import uuid

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotModified
from django.shortcuts import render

from chatapp.catalog import offers
from chatapp.chat.models import Conversation
from chatapp.web import thread, wording
from chatapp.web.access import number_in
from chatapp.web.setup_forms import SetupForm
from chatapp.web.sidebar import Sidebar
from streaming import limits
from streaming.answer_view import SHOWN_KINDS
from streaming.markdown import RENDERER_VERSION


def show(
    request: HttpRequest,
    conversation: Conversation | None,
    *,
    at: int | None = None,
    editing: int | None = None,
    error: str = "",
    status: int = 200,
) -> HttpResponse:
    """Show the newest branch through the message `at`, and keep any typed text."""
    # The stamp comes first, so that a change made while we render is not missed.
    sidebar = Sidebar(request)
    stamp = sidebar.stamp(conversation)
    if request.headers.get("If-None-Match") == stamp:
        return HttpResponseNotModified()

    stretch = thread.Thread([])
    if conversation:
        since = editing or number_in(request, "from")
        before = number_in(request, "before")
        stretch = thread.load(conversation, at or editing, since=since, before=before)
    last = stretch.shown[-1].message if stretch.shown else None
    context = {
        "conversation": conversation,
        "here": conversation.get_absolute_url() if conversation else "/",
        "sidebar": sidebar,
        "stamp": stamp,
        "thread": stretch,
        "last": last,
        "editing": editing,
        "model": request.POST.get("model") or (last and last.model),
        "problems": offers.problems(),
        "setup": None if conversation else SetupForm(request.POST or None),
        "typed": request.POST,
        "error": error,
        "part_kinds": SHOWN_KINDS,
        "renderer": RENDERER_VERSION,
        "refresh_seconds": limits.SCRIPTLESS_REFRESH_SECONDS,
        "config": _script_config(),
        **asking(),
        **model_advice(),
    }
    return render(request, "chat/page.html", context, status=status)


def asking() -> dict[str, object]:
    """What a form needs in order to ask a model."""
    return {"offers": offers.current().values(), "request_id": uuid.uuid4()}


def model_advice() -> dict[str, object]:
    return {
        "local": offers.local_model(),
        "has_provider": bool(settings.OPENAI or settings.ANTHROPIC),
        "how_to_connect": offers.HOW_TO_CONNECT,
    }


def _script_config() -> dict[str, object]:
    return {
        "limits": limits.BROWSER,
        "heartbeatMs": settings.TUNING.heartbeat_seconds * 1000,
        "changesMs": limits.CHANGES_SECONDS * 1000,
        "messageChars": limits.MESSAGE_CHARS,
        "fileBytes": limits.FILE_BYTES,
        "files": limits.FILES_PER_MESSAGE,
        "notes": wording.NOTES,
        "words": wording.SCRIPT,
    }
