"""How an answer gets into the review queue."""

from django.db import transaction
from django.utils import timezone

from chatapp.chat.models import Case, CaseState, Message


def ended(answer: Message, status: str, reason: str) -> None:
    outcome = {"status": status, "reason": reason}
    # It has a case already if it was reported while it ran.
    if not Case.objects.filter(answer=answer).update(**outcome) and reason:
        Case.objects.create(answer=answer, **_facts(answer) | outcome)


@transaction.atomic
def report(answer_id: int, note: str) -> None:
    """A second report replaces the first, and opens the case again."""
    answer = Message.objects.defer("parts").select_for_update().get(id=answer_id)
    now = timezone.now()
    reported = {"report": note, "reported_at": now, "opened_at": now}
    Case.objects.update_or_create(
        _facts(answer) | reported | {"state": CaseState.OPEN}, answer=answer
    )


def _facts(answer: Message) -> dict[str, object]:
    return {
        "conversation_id": answer.conversation_id,
        "owner_id": answer.conversation.owner_id,
        "model": answer.model,
        "status": answer.status,
        "reason": answer.reason,
    }
