"""What one answer has said that is not yet saved, and so not yet shown."""

import asyncio
import time
from collections.abc import Callable

from chatapp import limits
from streaming import deltas
from streaming import limits as stream_limits
from streaming.reasons import Reason, StreamError
from streaming.stretch import Stretch


class Outbox:
    """A runner fills it, and the writer empties it."""

    def __init__(self, answer_id: int, wake_writer: Callable[["Outbox"], None]) -> None:
        self.answer_id = answer_id
        self.is_discarded = False
        self._wake_writer = wake_writer
        self._cursor = 0
        self._queued: list[deltas.Content] = []
        self._queued_since = 0.0
        # Once offered to the database, a stretch stays as it is until it is known to
        # be saved. That is what makes a commit safe to repeat.
        self._sealed: Stretch | None = None
        self._sealed_since = 0.0
        self._chars = 0
        self._emptied = asyncio.Event()
        self._emptied.set()

    def add(self, delta: deltas.Content) -> None:
        if self.is_discarded:
            return
        if not self._queued:
            self._queued_since = time.monotonic()
            self._emptied.clear()
            self._wake_writer(self)
        self._queued.append(delta)
        if len(self._queued) > limits.UNSAVED_DELTAS:
            self._queued = deltas.fold(self._queued)
        self._chars += len(delta.text)
        if self._chars > limits.UNSAVED_CHARS and self.lag > limits.UNSAVED_SECONDS:
            raise StreamError(Reason.STORAGE_ERROR, "too much unsaved text")

    async def wait_until_empty(self) -> None:
        """Ending the answer any sooner would lose its tail."""
        await self._emptied.wait()

    def discard(self) -> None:
        """The row takes no more text, so the answer can no longer be complete."""
        self.is_discarded = True
        self._queued, self._sealed = [], None
        self._emptied.set()

    @property
    def is_empty(self) -> bool:
        return self._emptied.is_set()

    @property
    def lag(self) -> float:
        """How long the oldest unsaved text has waited."""
        since = self._sealed_since if self._sealed else self._queued_since
        return time.monotonic() - since

    def seal(self) -> Stretch:
        if self._sealed is None:
            chunks = [
                chunk
                for part in deltas.fold(self._queued)
                for chunk in deltas.split(part, stream_limits.CHUNK_CHARS)
            ]
            self._sealed = Stretch(self.answer_id, self._cursor, chunks)
            self._sealed_since, self._queued = self._queued_since, []
        return self._sealed

    def mark_saved(self, stretch: Stretch) -> None:
        self._cursor, self._sealed = stretch.cursor, None
        self._chars -= sum(len(chunk.text) for chunk in stretch.chunks)
        if not self._queued:
            self._emptied.set()
