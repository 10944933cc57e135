"""What one answer has said that is not yet saved, and so not yet shown."""

import time
from collections.abc import Callable
from dataclasses import replace

from chatapp.chat.calls import Verdict
from chatapp.chat.log import Entry
from streaming import deltas, limits
from streaming.generation import Outcome
from streaming.reasons import Reason, StreamError


class Outbox:
    def __init__(self, answer_id: int, wake: Callable[[], None]) -> None:
        self.answer_id = answer_id
        self.verdicts: list[Verdict] = []  # on its calls, saved with its ending
        self._wake = wake
        self._cursor = 0
        self._queued: list[deltas.Content] = []
        self._queued_since = 0.0
        # Once offered to the database, an entry stays as it is until it is known to
        # be saved. That is what makes a commit safe to repeat.
        self._sealed: Entry | None = None
        self._sealed_since = 0.0
        self._chars = 0
        self._outcome: Outcome | None = None
        self._discarded = False

    def add(self, delta: deltas.Content) -> None:
        if self._discarded:
            return
        if not self._queued:
            self._queued_since = time.monotonic()
        self._queued.append(delta)
        if len(self._queued) > limits.UNSAVED_DELTAS:
            self._queued = deltas.fold(self._queued)
        self._chars += len(delta.text)
        self._wake()
        if self._chars > limits.UNSAVED_CHARS and self.lag > limits.UNSAVED_SECONDS:
            raise StreamError(Reason.STORAGE_ERROR, "too much unsaved text")

    def close(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._wake()

    def discard(self) -> None:
        """The row takes no more text, so the answer can no longer be complete."""
        self._discarded = True
        self._queued, self._sealed = [], None

    @property
    def lag(self) -> float:
        """How long the oldest unsaved text has waited."""
        since = self._sealed_since if self._sealed else self._queued_since
        return time.monotonic() - since

    @property
    def ending(self) -> Outcome | None:
        """The outcome, once all text before it is saved: sooner would lose the tail."""
        if self._outcome is None or self._queued or self._sealed:
            return None
        if self._discarded:
            return replace(self._outcome, reason=Reason.STORAGE_ERROR)
        return self._outcome

    def seal(self) -> Entry | None:
        if self._sealed is None and self._queued:
            chunks = [
                chunk
                for part in deltas.fold(self._queued)
                for chunk in deltas.split(part, limits.CHUNK_CHARS)
            ]
            self._sealed = Entry(self.answer_id, self._cursor, chunks)
            self._sealed_since, self._queued = self._queued_since, []
        return self._sealed

    def saved(self, entry: Entry) -> None:
        self._cursor, self._sealed = entry.cursor, None
        self._chars -= sum(len(chunk.text) for chunk in entry.chunks)
        if self._queued:
            self._wake()
