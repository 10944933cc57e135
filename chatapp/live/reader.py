"""One open stream. It asks for a patch only when its socket can take one."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager, nullcontext, suppress

from django.conf import settings

from chatapp.accounts.sessions import Ticket
from chatapp.live.feed import Feed, NoWayForwardError
from chatapp.live.runtime import runtime
from chatapp.live.threads import DatabaseAwayError, database
from streaming import limits, sse
from streaming.answer_view import AnswerView
from streaming.envelope import Envelope

_open: Counter[str] = Counter()  # streams, by session


@contextmanager
def _counted(session_key: str) -> Iterator[None]:
    _open[session_key] += 1
    try:
        yield
    finally:
        _open[session_key] -= 1
        if not _open[session_key]:
            del _open[session_key]


class Reader:
    def __init__(self, answer_id: int, cursor: int, ticket: Ticket) -> None:
        self._answer_id = answer_id
        self._cursor = cursor
        self._ticket = ticket
        self._view: AnswerView | None = None
        self._spoke_at = self._checked_at = time.monotonic()

    async def records(self) -> AsyncGenerator[bytes, None]:
        # A browser has six connections to a host, and needs some for pages and Stop.
        session_key = self._ticket.session_key
        may_stay = _open[session_key] < settings.TUNING.streams_per_session
        with (
            _counted(session_key) if may_stay else nullcontext(),
            runtime.feeds.open(self._answer_id) as feed,
        ):
            try:
                yield sse.HEARTBEAT  # proxies send no headers until there is a body
                async with aclosing(self._follow(feed, may_stay)) as records:
                    async for record in records:
                        yield record
                        self._spoke_at = time.monotonic()
            except NoWayForwardError as cause:
                yield Envelope.reset(self._answer_id, self._cursor, str(cause)).encode()
            finally:
                if self._view:
                    feed.keep(self._view)

    async def _follow(self, feed: Feed, may_stay: bool) -> AsyncGenerator[bytes, None]:
        while await self._still_allowed():
            news, leaving = feed.news, runtime.closing or not may_stay
            patience = self._ticket.check_seconds
            try:
                self._view = self._view or await feed.view_at(self._cursor)
                frame = await feed.frame_after(self._view)
            except DatabaseAwayError:
                frame, patience = None, limits.WATCH_SECONDS
            if frame:
                self._view, self._cursor = frame.view, frame.view.cursor
                yield frame.record
                if frame.is_last:
                    return
            if leaving:
                yield Envelope.poll(self._answer_id, self._cursor).encode()
                return
            if self._until_heartbeat() <= 0:
                yield sse.HEARTBEAT
            with suppress(TimeoutError):
                async with asyncio.timeout(min(patience, self._until_heartbeat())):
                    await news.wait()

    def _until_heartbeat(self) -> float:
        interval: float = settings.TUNING.heartbeat_seconds
        return self._spoke_at + interval - time.monotonic()

    async def _still_allowed(self) -> bool:
        if time.monotonic() - self._checked_at >= self._ticket.check_seconds:
            self._checked_at = time.monotonic()
            with suppress(DatabaseAwayError):
                return await database.run(self._ticket.is_valid)
        return True
