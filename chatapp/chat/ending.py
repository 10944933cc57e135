"""The one way that an answer ends."""

import logging
import math
from functools import partial

from django.db import transaction
from django.db.models.functions import Now
from django.dispatch import Signal

from chatapp.chat import cases, index
from chatapp.chat.models import Call, CallState, Message, Origin, Status, reference
from chatapp.spending import ledger
from streaming import codec
from streaming.meter import guess_tokens
from streaming.reasons import Reason

logger = logging.getLogger(__name__)

# Sent after the commit, with `answer_id`, `status` and `reason`.
answer_ended = Signal()


def end_answer(answer_id: int, reason: Reason | None, detail: str = "") -> bool:
    """Fold the chunks into the content and set the final status, in one transaction.

    The first caller wins. For any later one nothing changes, and this is False.
    """
    answer = Message.objects.filter(id=answer_id, status=Status.STREAMING)
    if reason is Reason.SERVER_LOST:
        # Its process may have renewed the lease since the caller looked.
        answer = answer.filter(lease_expires_at__lt=Now())

    with transaction.atomic():
        row = answer.select_for_update().first()
        if row is None:
            return False
        content, status = row.content, status_for(reason)
        Message.objects.filter(id=answer_id).update(
            parts=[codec.encode(part) for part in content],
            status=status,
            reason=reason or "",
            detail=detail,
            cursor=row.cursor + 1,
            lease_expires_at=None,
            ended_at=Now(),
        )
        if row.conversation.origin == Origin.PAGE:
            index.add_message(row, content)
        said = guess_tokens("".join(part.text for part in content))
        ledger.end(answer_id, status, reason or "", math.ceil(said))
        cases.ended(row, status, reason or "")
        if reason:
            _settle_calls(answer_id, status)
        transaction.on_commit(partial(_announce, answer_id, status, reason or ""))
    return True


def end_turn(answer_id: int | None, reason: Reason) -> None:
    """End this answer or, if it has just handed over its calls, the round after it."""
    while answer_id and not end_answer(answer_id, reason):
        handed = Call.objects.filter(answer=answer_id)
        answer_id = handed.values_list("runner", flat=True).first()


def _settle_calls(runner_id: int, status: Status) -> None:
    """No other answer takes up what this one leaves, so nothing can run twice."""
    calls = Call.objects.filter(runner=runner_id)
    calls.filter(state=CallState.APPROVED).update(state=CallState.SKIPPED)
    cut = CallState.CANCELLED if status == Status.STOPPED else CallState.UNKNOWN
    calls.filter(state=CallState.RUNNING).update(state=cut)


def status_for(reason: str | None) -> Status:
    if not reason:
        return Status.COMPLETE
    by_a_person = reason in (Reason.USER_CANCEL, Reason.ADMIN_CANCEL)
    return Status.STOPPED if by_a_person else Status.INTERRUPTED


def _announce(answer_id: int, status: Status, reason: str) -> None:
    facts = {"answer_id": answer_id, "status": status.value, "reason": reason}
    logger.info("answer ended", extra=facts | {"reference": reference(answer_id)})
    answer_ended.send(Message, **facts)
