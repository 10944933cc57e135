"""The feeds of a process, and the watch that keeps them current without hints."""

import asyncio
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress

from chatapp.chat import log
from chatapp.live import metrics
from chatapp.live.feed import Feed
from chatapp.live.threads import DatabaseAwayError, database
from streaming import limits


class Feeds:
    def __init__(self) -> None:
        self._feeds: dict[int, Feed] = {}

    @property
    def readers(self) -> int:
        return sum(feed.readers for feed in self._feeds.values())

    @contextmanager
    def open(self, answer_id: int) -> Iterator[Feed]:
        feed = self._feeds.setdefault(answer_id, Feed(answer_id))
        feed.readers += 1
        feed.look_again()
        try:
            with metrics.STREAMS.track_inprogress():
                yield feed
        finally:
            feed.readers -= 1
            feed.last_read_at = time.monotonic()

    def committed(self, entries: Iterable[log.Entry]) -> None:
        for entry in entries:
            if feed := self._feeds.get(entry.answer_id):
                feed.committed(entry)

    def look_again(self, answer_ids: Iterable[int]) -> None:
        for answer_id in answer_ids:
            if feed := self._feeds.get(answer_id):
                feed.look_again()

    def wake_all(self) -> None:
        self.look_again(self._feeds)

    async def watch(self, own_answers: Container[int], *, hinted: bool) -> None:
        """The database is the only truth: one query checks every feed against it."""
        looked_at = 0.0
        while True:
            await asyncio.sleep(limits.UNHINTED_WATCH_SECONDS)
            self._forget_idle()
            ids = [id_ for id_, feed in self._feeds.items() if feed.readers]
            if time.monotonic() - looked_at >= limits.WATCH_SECONDS:
                looked_at = time.monotonic()
            else:
                ids = [] if hinted else [id_ for id_ in ids if id_ not in own_answers]
            if ids:
                with suppress(DatabaseAwayError):
                    self._compare(ids, await database.run(log.heads, ids))

    def _compare(self, answer_ids: list[int], heads: dict[int, log.Head]) -> None:
        for answer_id in answer_ids:
            feed, head = self._feeds[answer_id], heads.get(answer_id)
            if head is None or head.cursor > feed.known_cursor:
                feed.look_again()

    def _forget_idle(self) -> None:
        cutoff = time.monotonic() - limits.IDLE_FEED_SECONDS
        self._feeds = {
            answer_id: feed
            for answer_id, feed in self._feeds.items()
            if feed.readers or feed.last_read_at > cutoff
        }
