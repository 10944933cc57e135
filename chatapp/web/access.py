"""The only ways that views reach stored chats. Another user's is a 404."""

import re
from uuid import UUID

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from chatapp.accounts.models import User
from chatapp.chat.index import Cursor
from chatapp.chat.models import Conversation, Message, Origin, QueuedMessage, Role
from chatapp.chat.turns import receipt_for
from chatapp.projects.models import Project


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # LoginRequiredMiddleware sees to it
    return request.user


def own_conversation(request: HttpRequest, conversation_id: UUID) -> Conversation:
    chats = user_of(request).conversations.of_the_page()
    return get_object_or_404(chats, id=conversation_id)


def own_project(request: HttpRequest, project_id: UUID) -> Project:
    return get_object_or_404(user_of(request).projects, id=project_id)


def open_project(request: HttpRequest, project_id: UUID) -> Project:
    """The user's own, or one that is shared with them."""
    projects = Project.objects.open_to(user_of(request).id)
    return get_object_or_404(projects.select_related("owner", "group"), id=project_id)


def own_message(request: HttpRequest, message_id: int, *roles: Role) -> Message:
    return get_object_or_404(
        Message.objects.defer("parts").select_related("conversation"),
        id=message_id,
        role__in=roles,
        conversation__owner=user_of(request),
        conversation__origin=Origin.PAGE,
    )


def sent_question(request: HttpRequest) -> Message | None:
    """The question that was stored for the request whose id the query has as `sent`.

    For one that waits in the queue, it is the answer before it.
    """
    try:
        request_id, user = UUID(request.GET.get("sent", "")), user_of(request)
    except ValueError:
        return None
    messages = Message.objects.defer("parts").select_related("conversation")
    own = messages.filter(conversation__owner=user)
    queued = QueuedMessage.objects.filter(request_id=request_id).values("after")
    asked = own.filter(request_key=receipt_for(user, request_id))
    # In this order, since it may be leaving the queue.
    return own.filter(id__in=queued).first() or asked.first()


def search_cursor_in(request: HttpRequest) -> Cursor:
    if (cursor := Cursor.parse(request.GET.get("before", ""))) is None:
        raise Http404
    return cursor


def uuid_in(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise Http404 from None


def number_in(request: HttpRequest, name: str) -> int | None:
    """An id or a page number from the query. With any other value there is no page."""
    value = request.GET.get(name, "")
    if not re.fullmatch(r"[0-9]{0,15}", value):
        raise Http404
    return int(value) if value else None
