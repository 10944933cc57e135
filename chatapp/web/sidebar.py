"""The list of a user's chats."""

from datetime import date
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from chatapp import limits
from chatapp.chat.models import Conversation, Message, Status
from chatapp.web.access import number_in, user_of


class Row(NamedTuple):
    chat: Conversation
    group: str
    is_answering: bool


class Sidebar:
    def __init__(self, request: HttpRequest) -> None:
        self.page = _page_number(request)
        running = Message.objects.filter(
            conversation=OuterRef("id"), status=Status.STREAMING
        )
        chats = listed_chats(request).defer("instructions", "schema")
        found = list(chats.annotate(is_answering=Exists(running)))
        self.has_older = len(found) > limits.CONVERSATIONS_PER_PAGE
        today = timezone.localdate()
        self.rows = [
            Row(chat, _group(chat, today), chat.is_answering)
            for chat in found[: limits.CONVERSATIONS_PER_PAGE]
        ]


def listed_chats(request: HttpRequest) -> QuerySet[Conversation]:
    """Those of the page that the request names, and one more if there is another."""
    size = limits.CONVERSATIONS_PER_PAGE
    start = (_page_number(request) - 1) * size
    chats = user_of(request).conversations.order_by("-pinned", "-active_at")
    return chats[start : start + size + 1]


def _page_number(request: HttpRequest) -> int:
    return max(1, number_in(request, "page") or 1)


def _group(chat: Conversation, today: date) -> str:
    if chat.pinned:
        return _("Pinned")
    day = timezone.localdate(chat.active_at)
    age = (today - day).days
    if age < 1:
        return _("Today")
    if age < 2:
        return _("Yesterday")
    if age < 8:
        return _("Previous 7 days")
    if age < 31:
        return _("Previous 30 days")
    return formats.date_format(day, "YEAR_MONTH_FORMAT")
