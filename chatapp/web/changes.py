"""Whether a tab's page is still current. Each visible tab asks every few seconds."""

from hashlib import sha256
from uuid import UUID

from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import get_language

from chatapp import limits
from chatapp.chat.models import Conversation, Message, Status
from chatapp.projects.models import Project
from chatapp.web.access import user_of
from chatapp.web.sidebar import listed_chats


def stamp(request: HttpRequest, open_chat_id: UUID | None) -> str:
    """It changes whenever another tab does something that this page would show.

    One query reads the listed chats, the latest and the open one, and one the projects.
    """
    user = user_of(request)
    running = (
        Message.objects.filter(conversation=OuterRef("id"), status=Status.STREAMING)
        .values("conversation")
        .annotate(count=Count("id"))
        .values("count")
    )
    own_chats = user.conversations.of_the_page()
    latest = own_chats.order_by("-pinned", "-active_at").values("id")
    chats = Conversation.objects.filter(
        Q(id__in=listed_chats(request).values("id"))
        | Q(id__in=latest[: limits.CONVERSATIONS_PER_PAGE])
        | Q(id=open_chat_id)
    )
    rows = chats.values_list(
        "id", "owner", "title", "pinned", "project", "active_at", Subquery(running)
    )
    own = sorted(row for row in rows if row[1] == user.id)
    inside = user.conversations.filter(project=OuterRef("id")).values("project")
    count = Subquery(inside.annotate(count=Count("id")).values("count"))
    projects = sorted(
        Project.objects.open_to(user.id).values_list("id", "changed_at", count)
    )
    state = (own, projects, timezone.localdate(), get_language(), user.theme)
    return f'"{sha256(repr(state).encode()).hexdigest()[:16]}"'
