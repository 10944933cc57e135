"""The one writer of a process: all its answers, in one transaction a tick.

It seals, commits, publishes and sleeps. It waits for nothing but the database and the
clock.
"""

import asyncio
import time
from collections.abc import Callable

from chatapp import limits
from chatapp.chat import log
from chatapp.live import metrics
from chatapp.live.database import Database, DatabaseAwayError, WriteHealth, log_failure
from chatapp.live.outbox import Outbox
from streaming.clock import Clock
from streaming.stretch import Stretch


class Writer:
    """`on_saved` hears of each stretch that has committed, and so may be shown.

    `on_lost` hears of each answer whose row takes no more text.
    """

    def __init__(
        self,
        database: Database,
        clock: Clock,
        health: WriteHealth,
        on_saved: Callable[[Stretch], None],
        on_lost: Callable[[int], None],
    ) -> None:
        self._database = database
        self._clock = clock
        self._health = health
        self._on_saved = on_saved
        self._on_lost = on_lost
        self._unsaved: dict[int, Outbox] = {}
        self._has_work = asyncio.Event()
        self._trying_since: float | None = None  # for a commit that has yet to work

    def open(self, answer_id: int) -> Outbox:
        return Outbox(answer_id, self._wake)

    @property
    def stuck_seconds(self) -> float:
        """How long commits have hung or failed, or zero."""
        return time.monotonic() - self._trying_since if self._trying_since else 0

    async def run(self) -> None:
        while True:
            # After a pause this returns with the first delta, which commits at once.
            await self._has_work.wait()
            started = time.monotonic()
            self._trying_since = self._trying_since or started
            try:
                await self._commit(self._seal())
            except DatabaseAwayError as error:
                self._health.note_failure(self, error)
                await asyncio.sleep(limits.WRITE_RETRY_SECONDS)
                continue
            self._health.note_success(self)
            self._trying_since = None
            self._forget_empty()
            await self._sleep(took=time.monotonic() - started)

    def _wake(self, outbox: Outbox) -> None:
        self._unsaved[outbox.answer_id] = outbox
        self._has_work.set()

    def _seal(self) -> list[Stretch]:
        stretches = []
        for answer_id, outbox in self._unsaved.items():
            try:
                if not outbox.is_empty:
                    stretches.append(outbox.seal())
            except Exception as error:
                log_failure(answer_id, error)
                self._lose(answer_id)
        return stretches

    async def _commit(self, stretches: list[Stretch]) -> None:
        if not stretches:
            return
        try:
            saved = await self._database.run(log.append, stretches)
        except DatabaseAwayError:
            raise
        except Exception as error:
            if len(stretches) > 1:  # one answer's bad data must not fail the others'
                for stretch in stretches:
                    await self._commit([stretch])
                return
            log_failure(stretches[0].answer_id, error)
            saved = set()

        for stretch in stretches:
            if stretch.answer_id in saved:
                self._publish(stretch)
            else:
                self._lose(stretch.answer_id)

    def _publish(self, stretch: Stretch) -> None:
        outbox = self._unsaved[stretch.answer_id]
        metrics.COMMIT_LAG.observe(outbox.lag)
        outbox.mark_saved(stretch)
        try:
            self._on_saved(stretch)
        except Exception as error:  # its readers will find the text in the database
            log_failure(stretch.answer_id, error)

    def _lose(self, answer_id: int) -> None:
        self._unsaved[answer_id].discard()
        self._on_lost(answer_id)

    def _forget_empty(self) -> None:
        self._unsaved = {id_: o for id_, o in self._unsaved.items() if not o.is_empty}
        if not self._unsaved:
            self._has_work.clear()

    async def _sleep(self, took: float) -> None:
        if took > self._clock.seconds:  # others need a slow database half of the time
            await asyncio.sleep(min(took, limits.SLOWEST_TICK_SECONDS))
        await self._clock.next_tick_read()
