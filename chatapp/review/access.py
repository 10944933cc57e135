"""The only way to another user's words: by permission, within scope, and on record."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from chatapp.chat.models import Case, Conversation
from chatapp.review.models import Read, Route

READ_CHATS = "review.read_chats"
SEE_USAGE = "spending.view_usagerecord"


def is_limited_to_reports() -> bool:
    return settings.REVIEW_SCOPE == "reported"


def readable() -> QuerySet[Conversation]:
    chats = Conversation.objects.select_related("owner")
    if is_limited_to_reports():
        reported = Case.objects.exclude(reported_at=None).values("conversation")
        return chats.filter(id__in=reported)
    return chats


def may_read(chat: Conversation) -> bool:
    return not is_limited_to_reports() or readable().filter(id=chat.id).exists()


def readable_among(chats: Iterable[Conversation]) -> list[Conversation]:
    """As `may_read`, in one query."""
    chats = list(chats)
    if not is_limited_to_reports():
        return chats
    allowed = readable().filter(id__in=[chat.id for chat in chats])
    ids = set(allowed.values_list("id", flat=True))
    return [chat for chat in chats if chat.id in ids]


def read(request: HttpRequest, chat: Conversation, route: Route) -> None:
    """Call it first: if the log cannot be written, nothing is shown."""
    if not may_read(chat):
        raise PermissionDenied(gettext("Reviewers may read only reported chats."))
    record(request, [chat], route)


def record(
    request: HttpRequest, chats: Iterable[Conversation], route: Route, query: str = ""
) -> None:
    """For chats that are known to be readable. A search counts even with no hit."""
    facts = {"reader": request.user.get_username(), "route": route, "query": query}
    reads = [
        Read(owner=chat.owner.username, conversation_id=chat.id, **facts)
        for chat in dict.fromkeys(chats)
    ]
    Read.objects.bulk_create(reads or ([Read(**facts)] if query else []))


def admin_page(
    request: HttpRequest, template: str, title: Any, status: int = 200, **context: Any
) -> HttpResponse:
    context = admin.site.each_context(request) | {"title": title} | context
    return render(request, template, context, status=status)
