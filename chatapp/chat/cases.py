"""How an answer gets into the review queue."""

from django.db import transaction
from django.utils import timezone

from chatapp.chat.models import Case, CaseState, Message, Report

REPORTS_PER_ANSWER = 20  # the queue shows them all, in one row


class TooManyReportsError(Exception):
    pass


def ended(answer: Message, status: str, reason: str) -> None:
    outcome = {"status": status, "reason": reason}
    # It has a case already if it was reported while it ran.
    if not Case.objects.filter(answer=answer).update(**outcome) and reason:
        Case.objects.create(answer=answer, **_facts(answer) | outcome)


@transaction.atomic
def report(answer_id: int, note: str) -> None:
    """Add a report, and open the case. Repeating one that is open changes nothing."""
    answer = Message.objects.defer("parts").select_for_update().get(id=answer_id)
    earlier = Report.objects.filter(case=answer_id)
    if earlier.filter(note=note, case__state=CaseState.OPEN).exists():
        return
    if earlier.count() >= REPORTS_PER_ANSWER:
        raise TooManyReportsError
    now = timezone.now()
    opened = {"state": CaseState.OPEN, "reported_at": now, "opened_at": now}
    case, _ = Case.objects.update_or_create(_facts(answer) | opened, answer=answer)
    case.reports.create(note=note, created_at=now)


def _facts(answer: Message) -> dict[str, object]:
    return {
        "conversation_id": answer.conversation_id,
        "owner_id": answer.conversation.owner_id,
        "model": answer.model,
        "status": answer.status,
        "reason": answer.reason,
    }
