"""Adding to a conversation. Nothing that is stored is ever overwritten."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID, uuid4, uuid5

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.chat import index, leases
from chatapp.chat.models import (
    Call,
    CallState,
    Conversation,
    Message,
    Origin,
    Role,
    SearchEntry,
    Status,
)
from chatapp.spending import ledger
from streaming import codec
from streaming.deltas import Text


class Question(NamedTuple):
    text: str
    attachments: Collection[Attachment] = ()
    receipt: UUID | None = None


def receipt_for(user: User, request_id: UUID) -> UUID:
    """A question's `request_key`: by it, a sender who got no reply can find it."""
    return uuid5(request_id, f"question of {user.id}")


@transaction.atomic
def begin(
    conversation: Conversation, question: Question, model: str, key: UUID
) -> Message:
    """Store a new chat, with its first question."""
    conversation.title = title_of(question)
    conversation.is_titled = settings.TITLE_MODEL is None
    conversation.save(force_insert=True)
    index.add_title(conversation)
    return ask(conversation, None, question, model, key)


@transaction.atomic
def begin_for_api(owner: User, question: Question, model: str, key: UUID) -> Message:
    """A chat of one question, which no list of the user's shows or search finds."""
    chat = owner.conversations.create(origin=Origin.API, title=title_of(question))
    return _new_answer(chat, _new_question(chat, None, question).id, model, key)


@transaction.atomic
def rename(conversation: Conversation, title: str) -> None:
    conversation.title = title
    Conversation.objects.filter(id=conversation.id).update(title=title, is_titled=True)
    SearchEntry.objects.filter(conversation=conversation, message=None).delete()
    index.add_title(conversation)


@transaction.atomic
def ask(
    conversation: Conversation,
    parent_id: int | None,
    question: Question,
    model: str,
    key: UUID,
) -> Message:
    """Store a question and return its answer, which is empty and yet to be run."""
    touch(conversation.id)
    # Writing on is an answer to any call that still awaits one.
    undecided = [CallState.AWAITING, CallState.APPROVED]
    passed_over = Call.objects.filter(
        answer=parent_id, runner=None, state__in=undecided
    )
    passed_over.update(state=CallState.SKIPPED)
    if question.receipt:  # a form may be sent again, with other words
        Message.objects.filter(request_key=question.receipt).update(request_key=None)
    message = _new_question(conversation, parent_id, question)
    index.add_message(message, message.content)
    return _new_answer(conversation, message.id, model, key)


@transaction.atomic
def answer(
    conversation: Conversation, parent_id: int | None, model: str, key: UUID
) -> Message:
    """One more answer to a question, or the rest of one that was cut short."""
    touch(conversation.id)
    return _new_answer(conversation, parent_id, model, key)


@transaction.atomic
def next_round(previous: Message, model: str) -> Message:
    touch(previous.conversation_id)
    chat = previous.conversation
    new = _new_answer(chat, previous.id, model, uuid4(), is_tool_round=True)
    chat.queued.filter(after=previous).update(after=new)
    return new


def _new_question(
    conversation: Conversation, parent_id: int | None, question: Question
) -> Message:
    message = conversation.messages.create(
        parent_id=parent_id,
        role=Role.USER,
        status=Status.COMPLETE,
        parts=[codec.encode(Text(question.text))],
        request_key=question.receipt,
    )
    message.attachments.add(*question.attachments)
    return message


def _new_answer(
    conversation: Conversation,
    parent_id: int | None,
    model: str,
    key: UUID,
    *,
    is_tool_round: bool = False,
) -> Message:
    new = conversation.messages.create(
        parent_id=parent_id,
        role=Role.ASSISTANT,
        status=Status.STREAMING,
        model=model,
        request_key=key,
        lease_expires_at=leases.new_expiry(),
    )
    ledger.begin(conversation.owner_id, new.id, model, is_tool_round=is_tool_round)
    return new


def keep(answer: Message) -> None:
    chat = Conversation.objects.filter(id=answer.conversation_id)
    chat.update(kept_answer=answer.id, active_at=timezone.now())


def touch(conversation_id: UUID) -> None:
    """Moves the chat up the list, which also tells other tabs that it has changed."""
    Conversation.objects.filter(id=conversation_id).update(active_at=timezone.now())


def title_of(question: Question) -> str:
    """It stands until a model or the user gives a better one."""
    text = question.text.strip() or ", ".join(a.name for a in question.attachments)
    return as_title(text)


def as_title(text: str) -> str:
    opening = " ".join(text[: limits.TITLE_CHARS * 4].split())
    return Truncator(opening).chars(limits.TITLE_CHARS)[: limits.TITLE_CHARS]
