"""The list of a user's projects and chats."""

from datetime import date
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat.models import Conversation, Message, Status
from chatapp.projects.models import Project
from chatapp.web.access import number_in, user_of


class Row(NamedTuple):
    chat: Conversation
    group: str
    is_answering: bool


class Sidebar:
    def __init__(
        self,
        request: HttpRequest,
        project_id: UUID | None = None,
        open_chat: Conversation | None = None,
    ) -> None:
        """The open project is unfolded, with its latest chats and the open one."""
        user = user_of(request)
        self.page = _page_number(request)
        self.newer_pages = max(0, self.page - limits.PAGES_IN_SIDEBAR)
        size = (self.page - self.newer_pages) * limits.CONVERSATIONS_PER_PAGE
        found = _marked(listed_chats(request))
        self.has_older, self.rows = len(found) > size, found[:size]
        self.is_collapsed = request.COOKIES.get("sidebar") == "collapsed"

        self.projects = list(Project.objects.open_to(user.id).defer("instructions"))
        self.project = next((it for it in self.projects if it.id == project_id), None)
        self.project_rows: list[Row] = []
        if self.project:
            chats = user.conversations.filter(project=self.project).order_by(
                "-active_at"
            )
            self.project_rows = _marked(chats[: limits.CONVERSATIONS_PER_PAGE])
        self.unfolded_rows = self.project_rows[: limits.PROJECT_CHATS_IN_SIDEBAR]
        if (
            self.project
            and open_chat
            and all(r.chat != open_chat for r in self.unfolded_rows)
        ):
            self.unfolded_rows += _marked(chats.filter(id=open_chat.id))


def listed_chats(request: HttpRequest) -> QuerySet[Conversation]:
    """Up to the page that the request names, and one more if there is another."""
    size, page = limits.CONVERSATIONS_PER_PAGE, _page_number(request)
    start = max(0, page - limits.PAGES_IN_SIDEBAR) * size
    user = user_of(request)
    chats = user.conversations.of_the_page().filter(
        Q(pinned=True) | in_no_project(user)
    )
    return chats.order_by("-pinned", "-active_at")[start : page * size + 1]


def in_no_project(user: User) -> Q:
    """Or in one that is no longer shared with the user."""
    return Q(project=None) | ~Q(project__in=Project.objects.open_to(user.id))


def _marked(chats: QuerySet[Conversation]) -> list[Row]:
    running = Message.objects.filter(
        conversation=OuterRef("id"), status=Status.STREAMING
    )
    marked = chats.defer("instructions", "schema").annotate(
        is_answering=Exists(running)
    )
    today = timezone.localdate()
    return [Row(chat, _group(chat, today), chat.is_answering) for chat in marked]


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
