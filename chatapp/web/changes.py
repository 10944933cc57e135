"""Whether a tab's page is still current. Each visible tab asks every few seconds."""

from hashlib import sha256
from uuid import UUID

from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import get_language

from chatapp.chat.models import Conversation, Message, Status
from chatapp.web.access import user_of
from chatapp.web.sidebar import listed_chats


def stamp(request: HttpRequest, open_chat_id: UUID | None) -> str:
    """It changes whenever another tab does something that this page would show.

    One query reads the listed chats and the open one, and no other user's rows.
    """
    running = (
        Message.objects.filter(conversation=OuterRef("id"), status=Status.STREAMING)
        .values("conversation")
        .annotate(count=Count("id"))
        .values("count")
    )
    ids = listed_chats(request).values("id")
    chats = Conversation.objects.filter(Q(id__in=ids) | Q(id=open_chat_id))
    rows = chats.values_list(
        "id", "owner", "title", "pinned", "active_at", Subquery(running)
    )
    own = sorted(row for row in rows if row[1] == user_of(request).id)
    state = (own, timezone.localdate(), get_language())
    return f'"{sha256(repr(state).encode()).hexdigest()[:16]}"'
