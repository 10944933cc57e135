"""The only ways that views reach stored chats. Another user's is a 404."""

from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from chatapp.accounts.models import User
from chatapp.chat.models import Conversation, Message, Role


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # LoginRequiredMiddleware sees to it
    return request.user


def own_conversation(request: HttpRequest, conversation_id: UUID) -> Conversation:
    return get_object_or_404(user_of(request).conversations, id=conversation_id)


def own_answer(request: HttpRequest, answer_id: int) -> Message:
    return get_object_or_404(
        Message.objects.defer("parts").select_related("conversation"),
        id=answer_id,
        role=Role.ASSISTANT,
        conversation__owner=user_of(request),
    )
