"""Adding to a conversation. Nothing that is stored is ever overwritten."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.chat import index, leases
from chatapp.chat.models import Conversation, Message, Role, Status
from streaming import deltas, limits


class Question(NamedTuple):
    text: str
    attachments: Collection[Attachment] = ()


@transaction.atomic
def begin(
    owner: User, instructions: str, question: Question, model: str, key: UUID
) -> Message:
    conversation = owner.conversations.create(
        title=_title(question), instructions=instructions
    )
    index.entry(conversation, None, conversation.title).save()
    return ask(conversation, None, question, model, key)


@transaction.atomic
def ask(
    conversation: Conversation,
    parent_id: int | None,
    question: Question,
    model: str,
    key: UUID,
) -> Message:
    """Store a question and return its answer, which is empty and yet to be run."""
    message = conversation.messages.create(
        parent_id=parent_id,
        role=Role.USER,
        status=Status.COMPLETE,
        parts=[deltas.dump(deltas.Text(question.text))],
    )
    message.attachments.add(*question.attachments)
    index.entry(conversation, message, question.text).save()
    return answer(conversation, message.id, model, key)


@transaction.atomic
def answer(
    conversation: Conversation, parent_id: int | None, model: str, key: UUID
) -> Message:
    """One more answer to a question, or the continuation of an answer."""
    Conversation.objects.filter(id=conversation.id).update(active_at=timezone.now())
    return conversation.messages.create(
        parent_id=parent_id,
        role=Role.ASSISTANT,
        status=Status.STREAMING,
        model=model,
        request_key=key,
        lease_expires_at=leases.new_expiry(),
    )


def _title(question: Question) -> str:
    """Asking the model for one would cost a request that the user did not make."""
    text = question.text.strip() or ", ".join(a.name for a in question.attachments)
    opening = " ".join(text[: limits.TITLE_CHARS * 4].split())
    return Truncator(opening).chars(limits.TITLE_CHARS)[: limits.TITLE_CHARS]
