"""The list of a user's chats."""

from datetime import date
from hashlib import sha256
from typing import NamedTuple

from django.http import HttpRequest
from django.utils import formats, timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from chatapp.chat.models import Conversation, Message, Status
from chatapp.web.access import number_in, user_of
from streaming import limits


class Row(NamedTuple):
    chat: Conversation
    group: str
    is_answering: bool


class Sidebar:
    def __init__(self, request: HttpRequest) -> None:
        user, size = user_of(request), limits.CONVERSATIONS_PER_PAGE
        self.page = max(1, number_in(request, "page") or 1)
        chats = user.conversations.defer("instructions")
        start = (self.page - 1) * size
        found = list(chats.order_by("-pinned", "-active_at")[start : start + size + 1])
        self.has_older = len(found) > size

        running = Message.objects.filter(status=Status.STREAMING)
        # Few answers run at once, so this is cheaper than a join over a long history.
        owners = running.values_list("id", "conversation_id", "conversation__owner_id")
        self._running = {id_: chat for id_, chat, owner in owners if owner == user.id}
        answering = set(self._running.values())
        today = timezone.localdate()
        self.rows = [
            Row(chat, _group(chat, today), chat.id in answering)
            for chat in found[:size]
        ]

    def stamp(self, open_chat: Conversation | None) -> str:
        """Changes whenever another tab does something that this page would show."""
        listed = [(r.chat.id, r.chat.title, r.group) for r in self.rows]
        opened = open_chat and (open_chat.title, open_chat.active_at)
        state = (listed, sorted(self._running), opened)
        return f'"{sha256(repr((state, get_language())).encode()).hexdigest()[:16]}"'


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
