"""Messages that wait for a running answer.

Each points to the last answer of the turn before it, and is due once that is complete.
So nothing has to happen at the moment that an answer ends, and no process can miss it.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from chatapp.chat import files, turns
from chatapp.chat.models import Call, Message, QueuedMessage, Status


def last_of_turn(answer: Message) -> Message:
    """A tab may not yet know of the rounds that have followed an answer."""
    while call := answer.calls.exclude(runner=None).select_related("runner").first():
        answer = call.runner or answer
    return answer


def must_wait(answer: Message) -> bool:
    """Whether a message after it belongs in the queue, even if only for a moment."""
    last = last_of_turn(answer)
    return last.is_streaming or due().filter(after=last).exists()


def due() -> QuerySet[QueuedMessage]:
    """An answer that ends in calls is complete, but its turn is not."""
    has_calls = Exists(Call.objects.filter(answer=OuterRef("after")))
    return QueuedMessage.objects.filter(
        ~has_calls, refusal="", after__status=Status.COMPLETE
    )


def take(queued: QueuedMessage, answer: Message) -> bool:
    """In the transaction that asks it. False if it has changed since it was read."""
    as_read = QueuedMessage.objects.filter(id=queued.id, text=queued.text)
    if not as_read.delete()[0]:
        return False
    QueuedMessage.objects.filter(after=queued.after_id).update(after=answer, refusal="")
    return True


@transaction.atomic
def move(queued: QueuedMessage, after: Message) -> None:
    """With those behind it."""
    turns.touch(queued.conversation_id)
    behind = QueuedMessage.objects.filter(after=queued.after_id, id__gte=queued.id)
    behind.update(after=last_of_turn(after), refusal="")


@transaction.atomic
def hold(queued: QueuedMessage, refusal: str) -> None:
    """Those behind it may count on its answer, so they wait too."""
    turns.touch(queued.conversation_id)
    if QueuedMessage.objects.filter(id=queued.id, text=queued.text).exists():
        QueuedMessage.objects.filter(after=queued.after_id).update(refusal=refusal)


@transaction.atomic
def reword(queued: QueuedMessage, text: str) -> bool:
    """False if it has been asked or withdrawn meanwhile."""
    turns.touch(queued.conversation_id)
    return bool(QueuedMessage.objects.filter(id=queued.id).update(text=text))


@transaction.atomic
def withdraw(queued: QueuedMessage) -> None:
    turns.touch(queued.conversation_id)
    files.drop_if_unused(queued.attachments.values_list("id", flat=True))
    QueuedMessage.objects.filter(id=queued.id).delete()
