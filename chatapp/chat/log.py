"""The append-only log that holds an answer while it streams."""

import json
from collections.abc import Collection, Sequence
from datetime import timedelta
from itertools import chain
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models.functions import Now

from chatapp.chat.models import Chunk, Message, Status
from streaming import deltas, limits


class Entry(NamedTuple):
    """Chunks that belong directly after the cursor `after`."""

    answer_id: int
    after: int
    chunks: Sequence[deltas.Content]

    @property
    def cursor(self) -> int:
        return self.after + len(self.chunks)


class Head(NamedTuple):
    cursor: int
    status: str
    reason: str


def append(entries: Sequence[Entry]) -> set[int]:
    """Commit chunks and cursors together, and return the answers that now hold them.

    An entry that is there already counts as saved and is not written again. So
    after any doubt about a commit, the right thing is to repeat the same call.
    """
    with transaction.atomic():
        cursors = lock_streaming([entry.answer_id for entry in entries])
        new = [e for e in entries if cursors.get(e.answer_id) == e.after]
        landed = [e for e in entries if cursors.get(e.answer_id) == e.cursor]
        if new:
            _insert_chunks(new)
            _advance_cursors(new)
    return {entry.answer_id for entry in new + landed}


# These three run 20 times a second over every answer, where the ORM costs up to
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


def _insert_chunks(entries: list[Entry]) -> None:
    rows = [
        (entry.answer_id, sequence, json.dumps(deltas.dump(chunk), ensure_ascii=False))
        for entry in entries
        for sequence, chunk in enumerate(entry.chunks, entry.after + 1)
    ]
    with connection.cursor() as cursor:
        for start in range(0, len(rows), limits.ROWS_PER_STATEMENT):
            batch = rows[start : start + limits.ROWS_PER_STATEMENT]
            cursor.execute(
                "INSERT INTO chat_chunk (message_id, sequence, delta) VALUES "
                + ", ".join(["(%s, %s, %s)"] * len(batch)),
                list(chain.from_iterable(batch)),
            )


def _advance_cursors(entries: list[Entry]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            'UPDATE chat_message SET "cursor" = (SELECT MAX(sequence) FROM chat_chunk '
            "WHERE message_id = chat_message.id) "
            f"WHERE id IN ({_slots(entries)})",
            [entry.answer_id for entry in entries],
        )


def _slots(values: Collection[object]) -> str:
    return ", ".join(["%s"] * len(values)) or "NULL"


def read(answer_id: int, after: int, through: int) -> list[deltas.Content] | None:
    """The chunks between two cursors, or None if any is pruned or yet to come."""
    stored = (
        Chunk.objects.filter(
            message_id=answer_id, sequence__gt=after, sequence__lte=through
        )
        .order_by("sequence")
        .values_list("delta", flat=True)
    )
    chunks = [deltas.load(delta) for delta in stored]
    return chunks if len(chunks) == through - after else None


def heads(answer_ids: Collection[int]) -> dict[int, Head]:
    rows = Message.objects.filter(id__in=answer_ids)
    return {
        id_: Head(cursor, status, reason)
        for id_, cursor, status, reason in rows.values_list("id", *Head._fields)
    }


def prune(replay_seconds: float) -> int:
    """Drop the chunks of some answers that ended before the window. Gives how many."""
    expired = Message.objects.filter(
        id__in=Chunk.objects.filter(sequence=1).values("message_id"),
        ended_at__lt=Now() - timedelta(seconds=replay_seconds),
    )
    if ids := list(expired.values_list("id", flat=True)[: limits.PRUNED_PER_SWEEP]):
        Chunk.objects.filter(message_id__in=ids).delete()
    return len(ids)
