"""A stretch of an answer's log: what lies between two cursors."""

from collections.abc import Sequence
from typing import NamedTuple

from streaming.deltas import Content


class Ending(NamedTuple):
    """It takes the sequence number after the last chunk's."""

    status: str
    reason: str = ""


class Stretch(NamedTuple):
    """Chunks that belong directly after the cursor `after`, and perhaps the ending."""

    answer_id: int
    after: int
    chunks: Sequence[Content]
    ending: Ending | None = None

    @property
    def last_chunk(self) -> int:
        return self.after + len(self.chunks)

    @property
    def cursor(self) -> int:
        """Where a reader stands once it has had all of this."""
        return self.last_chunk + (self.ending is not None)

    def since(self, cursor: int) -> "Stretch":
        chunks = self.chunks[cursor - self.after :]
        return Stretch(self.answer_id, cursor, chunks, self.ending)

    def until(self, chunk: int) -> "Stretch":
        return Stretch(self.answer_id, self.after, self.chunks[: chunk - self.after])

    def followed_by(self, later: "Stretch") -> "Stretch":
        chunks = [*self.chunks, *later.chunks]
        return Stretch(self.answer_id, self.after, chunks, later.ending)
