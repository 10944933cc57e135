"""An answer's committed chunks after any cursor, and its ending. It renders nothing."""

import asyncio
import time
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress

from chatapp import limits
from chatapp.chat import log
from chatapp.live.database import Database, DatabaseAwayError
from streaming.stretch import Stretch


class LogTail:
    """It holds the latest few chunks, and reads any others from the database.

    All that it holds has committed. If the database may hold more, it is stale.
    """

    def __init__(self, answer_id: int, database: Database) -> None:
        self.answer_id = answer_id
        self.changed = asyncio.Event()  # replaced each time that it is set
        self._database = database
        self._recent = Stretch(answer_id, 0, [])
        self._is_stale = True
        self._reading = asyncio.Lock()

    @property
    def cursor(self) -> int:
        """The furthest that is known here."""
        return self._recent.cursor

    def add(self, stretch: Stretch) -> None:
        """This process's writer saves us a read."""
        if stretch.after == self.cursor:
            self._remember(self._recent.followed_by(stretch))
            self._announce()
        elif stretch.cursor > self.cursor:
            self.mark_stale()

    def mark_stale(self) -> None:
        self._is_stale = True
        self._announce()

    async def read(self, after: int) -> Stretch:
        """All that follows a cursor. Raises `log.UnreadableError` if that is gone."""
        if not self._has(after):
            async with self._reading:
                if not self._has(after):  # another reader may have fetched it
                    return await self._read_database(after)
        return self._recent.since(after)

    async def read_up_to(self, cursor: int) -> Stretch:
        return await self._database.run(log.read, self.answer_id, 0, cursor)

    def _has(self, after: int) -> bool:
        is_held = self._recent.after <= after <= self._recent.last_chunk
        return is_held and not self._is_stale

    async def _read_database(self, after: int) -> Stretch:
        self._is_stale = False  # first, so that news during the read is not missed
        try:
            stretch = await self._database.run(log.tail, self.answer_id, after)
        except BaseException:
            self._is_stale = True
            raise
        if stretch.cursor > self.cursor:
            self._remember(stretch)
            self._announce()
        return stretch

    def _remember(self, stretch: Stretch) -> None:
        oldest = max(stretch.after, stretch.last_chunk - limits.RECENT_CHUNKS)
        self._recent = stretch.since(oldest)

    def _announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()


class Tails:
    """Those that someone in this process is reading."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._tails: dict[int, LogTail] = {}
        self._readers: Counter[int] = Counter()

    @property
    def readers(self) -> int:
        return self._readers.total()

    @contextmanager
    def open(self, answer_id: int) -> Iterator[LogTail]:
        tail = self._tails.setdefault(answer_id, LogTail(answer_id, self._database))
        tail.mark_stale()
        self._readers[answer_id] += 1
        try:
            yield tail
        finally:
            self._readers[answer_id] -= 1
            if not self._readers[answer_id]:
                del self._readers[answer_id], self._tails[answer_id]

    def add(self, stretch: Stretch) -> None:
        if tail := self._tails.get(stretch.answer_id):
            tail.add(stretch)

    def mark_stale(self, answer_ids: Iterable[int]) -> None:
        for answer_id in answer_ids:
            if tail := self._tails.get(answer_id):
                tail.mark_stale()

    def wake_all(self) -> None:
        self.mark_stale(self._tails)

    async def watch(self, own_answers: Container[int], *, is_hinted: bool) -> None:
        """The database is the only truth: one query checks every tail against it."""
        checked_all_at = 0.0
        while True:
            await asyncio.sleep(
                limits.WATCH_SECONDS if is_hinted else limits.UNHINTED_WATCH_SECONDS
            )
            ids = list(self._tails)
            if time.monotonic() - checked_all_at >= limits.WATCH_SECONDS:
                checked_all_at = time.monotonic()
            else:
                ids = [id_ for id_ in ids if id_ not in own_answers]
            if ids:
                with suppress(DatabaseAwayError):
                    await self._compare(ids)

    async def _compare(self, answer_ids: list[int]) -> None:
        cursors = await self._database.run(log.cursors, answer_ids)
        for answer_id in self._tails.keys() & answer_ids:
            tail = self._tails[answer_id]
            if answer_id not in cursors or cursors[answer_id] > tail.cursor:
                tail.mark_stale()
