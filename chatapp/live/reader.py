"""One open stream. It asks for a patch only when its socket can take one."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, Hashable, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import Protocol
from weakref import WeakValueDictionary

from django.conf import settings

from chatapp import limits
from chatapp.chat.log import UnreadableError
from chatapp.live import metrics
from chatapp.live.database import Database, DatabaseAwayError
from chatapp.live.patch_feed import PatchFeed
from chatapp.live.tail import LogTail, Tails
from streaming import sse
from streaming.envelope import Envelope


class Ticket(Protocol):
    """What lets a stream stay open, such as a session."""

    @property
    def holder(self) -> Hashable:
        """Streams are counted by this."""

    @property
    def check_seconds(self) -> float:
        """How often `is_valid` is asked again."""

    def is_valid(self) -> bool:
        """It may use the database."""


class Inspection:
    """Of one stream's ticket. While the database is away, the ticket stands."""

    def __init__(self, ticket: Ticket, database: Database) -> None:
        self._ticket = ticket
        self._database = database
        self._checked_at = time.monotonic()

    async def passes(self) -> bool:
        if time.monotonic() - self._checked_at >= self._ticket.check_seconds:
            self._checked_at = time.monotonic()
            with suppress(DatabaseAwayError):
                return await self._database.run(self._ticket.is_valid)
        return True


class Readers:
    """The open streams of a process."""

    def __init__(self, tails: Tails, database: Database) -> None:
        self.are_leaving = False  # they should catch up, and then try another process
        self.database = database
        self._tails = tails
        self._feeds = WeakValueDictionary[tuple[LogTail, bool], PatchFeed]()
        self._staying: Counter[Hashable] = Counter()

    async def records(
        self,
        answer_id: int,
        owner_id: int,
        cursor: int,
        ticket: Ticket,
        *,
        is_plain: bool = False,
    ) -> AsyncGenerator[bytes, None]:
        # A browser has six connections to a host, and needs some for its pages.
        places = settings.TUNING.streams_per_session
        with self.open(answer_id, ticket, places) as (tail, may_stay):
            feed = PatchFeed(tail, owner_id, is_plain=is_plain)
            feed = self._feeds.setdefault((tail, is_plain), feed)
            yield sse.HEARTBEAT  # proxies send no headers until there is a body
            reader = _Reader(self, feed, cursor, ticket)
            with feed.in_use():
                async with aclosing(reader.records(may_stay)) as records:
                    async for record in records:
                        yield record

    def send_away(self) -> None:
        self.are_leaving = True
        self._tails.wake_all()

    @contextmanager
    def open(
        self, answer_id: int, ticket: Ticket, places: int
    ) -> Iterator[tuple[LogTail, bool]]:
        """Gives the log's tail, and whether the ticket's holder had a place left."""
        with (
            self._place_for(ticket.holder, places) as has_place,
            self._tails.open(answer_id) as tail,
            metrics.STREAMS.track_inprogress(),
        ):
            yield tail, has_place

    @contextmanager
    def _place_for(self, holder: Hashable, places: int) -> Iterator[bool]:
        if self._staying[holder] >= places:
            yield False
            return
        self._staying[holder] += 1
        try:
            yield True
        finally:
            self._staying[holder] -= 1
            if not self._staying[holder]:
                del self._staying[holder]


class _Reader:
    """It is only a cursor, so a slow one needs no queue."""

    def __init__(
        self, readers: Readers, feed: PatchFeed, cursor: int, ticket: Ticket
    ) -> None:
        self._readers = readers
        self._feed = feed
        self._cursor = cursor
        self._ticket = ticket
        self._spoke_at = time.monotonic()

    async def records(self, may_stay: bool) -> AsyncGenerator[bytes, None]:
        tail = self._feed.tail
        leaves_at: int | None = None  # once it has caught up with this cursor
        inspection = Inspection(self._ticket, self._readers.database)
        while await inspection.passes():
            changed, patience = tail.changed, self._ticket.check_seconds
            is_leaving = self._readers.are_leaving or not may_stay
            try:
                step = await self._feed.step_after(self._cursor)
                while step and not step.done():
                    await asyncio.wait([step], timeout=self._until_heartbeat())
                    if not step.done():  # or the page would hang up on a long render
                        yield self._heartbeat()
                frame = step.result() if step else None
            except DatabaseAwayError:
                frame, patience = None, limits.WATCH_SECONDS
            except UnreadableError as error:
                yield Envelope.reset(tail.answer_id, self._cursor, error.cause).encode()
                return
            if frame:
                yield frame.record
                self._cursor, self._spoke_at = frame.cursor, time.monotonic()
                if frame.is_last:
                    return
            if is_leaving:
                leaves_at = leaves_at or tail.cursor
                if not frame or self._cursor >= leaves_at:
                    yield Envelope.poll(tail.answer_id, self._cursor).encode()
                    return
            if frame and self._cursor < tail.cursor:
                continue
            if self._until_heartbeat() <= 0:
                yield self._heartbeat()
            with suppress(TimeoutError):
                async with asyncio.timeout(min(patience, self._until_heartbeat())):
                    await changed.wait()

    def _heartbeat(self) -> bytes:
        self._spoke_at = time.monotonic()
        return sse.HEARTBEAT

    def _until_heartbeat(self) -> float:
        interval: float = settings.TUNING.heartbeat_seconds
        return self._spoke_at + interval - time.monotonic()
