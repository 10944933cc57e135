"""The chat page. Every change ends by showing it, with or without JavaScript."""

import uuid

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotModified
from django.shortcuts import render
from django.utils.translation import gettext

from chatapp.catalog.menu import HOW_TO_CONNECT, Menu
from chatapp.chat.models import Conversation, Message
from chatapp.web import thread, wording
from chatapp.web.access import number_in, user_of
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
    menu = Menu(user_of(request))
    context = {
        "conversation": conversation,
        "here": conversation.get_absolute_url() if conversation else "/",
        "sidebar": sidebar,
        "stamp": stamp,
        "thread": stretch,
        "last": last,
        "editing": editing,
        "problems": menu.problems or _changed_model(menu, last),
        "setup": None if conversation else SetupForm(request.POST or None, menu=menu),
        "typed": request.POST,
        "error": error,
        "refresh_seconds": limits.SCRIPTLESS_REFRESH_SECONDS,
        **following(),
        **asking(menu, request.POST.get("model") or (last.model if last else "")),
        **model_advice(menu),
    }
    return render(request, "chat/page.html", context, status=status)


def asking(menu: Menu, model: str) -> dict[str, object]:
    """What a form needs in order to ask a model."""
    return {
        "offers": menu.offers.values(),
        "labels": {key: offer.label for key, offer in menu.offers.items()},
        "chosen": menu.offers.get(model, menu.default),
        "request_id": uuid.uuid4(),
    }


def following() -> dict[str, object]:
    """What a page needs in order to follow a running answer."""
    return {
        "part_kinds": SHOWN_KINDS,
        "renderer": RENDERER_VERSION,
        "config": _script_config(),
    }


def model_advice(menu: Menu) -> dict[str, object]:
    return {
        "local": menu.local,
        "has_provider": menu.has_provider,
        "how_to_connect": HOW_TO_CONNECT,
    }


def _changed_model(menu: Menu, last: Message | None) -> list[str]:
    """A chat must not go to another provider unnoticed."""
    if not (last and menu.offers) or last.model in menu.offers:
        return []
    notice = gettext("%s is no longer on offer, so the model below will answer.")
    return [notice % last.model_name]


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
