"""Adding to a conversation. Nothing that is stored is ever overwritten."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from chatapp.accounts.models import User
from chatapp.chat import leases
from chatapp.chat.models import Conversation, Message, Role, Status
from streaming import deltas, limits


@transaction.atomic
def ask(
    owner: User, parent: Message | None, text: str, model: str, key: UUID
) -> Message:
    """Store a question and return its answer, which is empty and yet to be run."""
    if parent:
        conversation = parent.conversation
    else:
        conversation = owner.conversations.create(title=_title(text))
    question = conversation.messages.create(
        parent=parent,
        role=Role.USER,
        status=Status.COMPLETE,
        parts=[deltas.dump(deltas.Text(text))],
    )
    return _new_answer(conversation, question.id, model, key)


@transaction.atomic
def ask_again(answer: Message, model: str, key: UUID) -> Message:
    """Return a new answer to the same question, beside the old one."""
    return _new_answer(answer.conversation, answer.parent_id, model, key)


def _new_answer(
    conversation: Conversation, question_id: int | None, model: str, key: UUID
) -> Message:
    Conversation.objects.filter(id=conversation.id).update(active_at=timezone.now())
    return conversation.messages.create(
        parent_id=question_id,
        role=Role.ASSISTANT,
        status=Status.STREAMING,
        model=model,
        request_key=key,
        lease_expires_at=leases.new_expiry(),
    )


def _title(question: str) -> str:
    opening = " ".join(question.lstrip()[: limits.TITLE_CHARS * 4].split())
    return Truncator(opening).chars(limits.TITLE_CHARS)[: limits.TITLE_CHARS]
