"""The append-only log that holds an answer while it streams."""

import json
from collections.abc import Collection, Sequence
from datetime import timedelta
from itertools import chain

from django.db import connection, transaction
from django.db.models.functions import Now

from chatapp import limits
from chatapp.chat.models import Chunk, Message, Status
from streaming import codec
from streaming.stretch import Ending, Stretch


class UnreadableError(Exception):
    """The log cannot lead on from a cursor, so the message must be loaded afresh."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


def append(stretches: Sequence[Stretch]) -> set[int]:
    """Commit chunks and cursors together, and return the answers that now hold them.

    A stretch that is there already counts as saved and is not written again. So
    after any doubt about a commit, the right thing is to repeat the same call.
    """
    with transaction.atomic():
        stored_at = lock_streaming([stretch.answer_id for stretch in stretches])
        new = [s for s in stretches if stored_at.get(s.answer_id) == s.after]
        landed = [s for s in stretches if stored_at.get(s.answer_id) == s.cursor]
        if new:
            _insert_chunks(new)
            _advance_cursors(new)
    return {stretch.answer_id for stretch in new + landed}


# These three run 10 times a second over every answer, where the ORM costs up to
# 30 times as much as plain SQL.


def lock_streaming(answer_ids: Collection[int]) -> dict[int, int]:
    """Lock those that still stream, in id order to avoid deadlock. Gives cursors."""
    lock = "FOR UPDATE" if connection.features.has_select_for_update else ""
    with connection.cursor() as cursor:
        cursor.execute(
            'SELECT id, "cursor" FROM chat_message '
            f"WHERE id IN ({_slots(answer_ids)}) AND status = %s ORDER BY id {lock}",
            [*answer_ids, Status.STREAMING.value],
        )
        return dict(cursor.fetchall())


def _insert_chunks(stretches: list[Stretch]) -> None:
    rows = [
        (
            stretch.answer_id,
            sequence,
            json.dumps(codec.encode(chunk), ensure_ascii=False),
        )
        for stretch in stretches
        for sequence, chunk in enumerate(stretch.chunks, stretch.after + 1)
    ]
    with connection.cursor() as cursor:
        for start in range(0, len(rows), limits.ROWS_PER_STATEMENT):
            batch = rows[start : start + limits.ROWS_PER_STATEMENT]
            cursor.execute(
                "INSERT INTO chat_chunk (message_id, sequence, delta) VALUES "
                + ", ".join(["(%s, %s, %s)"] * len(batch)),
                list(chain.from_iterable(batch)),
            )


def _advance_cursors(stretches: list[Stretch]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            'UPDATE chat_message SET "cursor" = (SELECT MAX(sequence) FROM chat_chunk '
            "WHERE message_id = chat_message.id) "
            f"WHERE id IN ({_slots(stretches)})",
            [stretch.answer_id for stretch in stretches],
        )


def _slots(values: Collection[object]) -> str:
    return ", ".join(["%s"] * len(values)) or "NULL"


def read(answer_id: int, after: int, through: int) -> Stretch:
    """The chunks between two cursors, of which none may be pruned or yet to come."""
    stored = (
        Chunk.objects.filter(
            message_id=answer_id, sequence__gt=after, sequence__lte=through
        )
        .order_by("sequence")
        .values_list("delta", flat=True)
    )
    stretch = Stretch(answer_id, after, [codec.decode(delta) for delta in stored])
    if stretch.last_chunk != through:
        raise UnreadableError("unknown_cursor")
    return stretch


def tail(answer_id: int, after: int) -> Stretch:
    """All that follows a cursor. Chunks never change, so it is one snapshot."""
    rows = Message.objects.filter(id=answer_id)
    head = rows.values_list("cursor", "status", "reason").first()
    if head is None:
        raise UnreadableError("deleted")
    cursor, status, reason = head
    if status == Status.STREAMING:
        return read(answer_id, after, cursor)
    if after >= cursor:
        raise UnreadableError("unknown_cursor")
    # From one chunk earlier, so that a log that has been pruned is always noticed.
    chunks = read(answer_id, max(0, after - 1), cursor - 1).since(after)
    return chunks._replace(ending=Ending(status, reason))


def cursors(answer_ids: Collection[int]) -> dict[int, int]:
    return dict(Message.objects.filter(id__in=answer_ids).values_list("id", "cursor"))


def prune(replay_seconds: float) -> int:
    """Drop the chunks of some answers that ended before the window. Gives how many."""
    expired = Message.objects.filter(
        id__in=Chunk.objects.filter(sequence=1).values("message_id"),
        ended_at__lt=Now() - timedelta(seconds=replay_seconds),
    )
    if ids := list(expired.values_list("id", flat=True)[: limits.PRUNED_PER_SWEEP]):
        Chunk.objects.filter(message_id__in=ids).delete()
    return len(ids)
