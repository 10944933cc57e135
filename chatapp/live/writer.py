"""The one writer of a process: all its answers, in one transaction a tick."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Protocol

from chatapp.chat import leases, log
from chatapp.live import metrics, rounds
from chatapp.live.outbox import Outbox
from chatapp.live.threads import Database, DatabaseAwayError, take_turn
from streaming import limits

logger = logging.getLogger(__name__)


class Listener(Protocol):
    def saved(self, entries: list[log.Entry]) -> None:
        """These have committed, so they may be shown."""

    def lost(self, answer_id: int) -> None:
        """This answer's row takes no more text."""

    def finished(self, answer_id: int, next_round: int | None) -> None:
        """Nothing more will be written for this answer. Another may take its place."""


class Writer:
    def __init__(self, listener: Listener, lease_seconds: float) -> None:
        self._listener = listener
        self._database = Database(1, "writer")
        self._outboxes: dict[int, Outbox] = {}
        self._work = asyncio.Event()
        self._renewal_seconds = lease_seconds / limits.RENEWALS_PER_LEASE
        self._renew_at = 0.0
        self.failing = False

    def open(self, answer_id: int) -> Outbox:
        outbox = Outbox(answer_id, self._work.set)
        self._outboxes[answer_id] = outbox
        return outbox

    def check_leases(self) -> None:
        """Find out now which answers have been ended elsewhere."""
        self._renew_at = 0.0
        self._work.set()

    async def run(self) -> None:
        while True:
            # After a pause this returns with the first delta, which commits at once.
            with suppress(TimeoutError):
                async with asyncio.timeout(self._renewal_seconds):
                    await self._work.wait()
            self._work.clear()
            await asyncio.sleep(await self._tick())
            await self._let_readers_catch_up()

    async def _let_readers_catch_up(self) -> None:
        """Reading more is no use until this has been shown. But leases cannot wait."""
        patience = min(limits.SLOWEST_TICK_SECONDS, self._renewal_seconds)
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await take_turn()

    async def _tick(self) -> float:
        """Write what is due, and return the pause before the next tick."""
        started = time.monotonic()
        try:
            await self._renew_leases()
            entries = [e for o in self._outboxes.values() if (e := o.seal())]
            await self._commit(entries)
            await self._end_answers()
        except DatabaseAwayError as error:
            if not self.failing:
                logger.error("writes are failing", extra={"error": str(error)})
            self.failing = True
            self.check_leases()
            return limits.WRITE_RETRY_SECONDS
        if self.failing:
            logger.warning("writes work again")
            self.failing = False
        return pause_after(len(entries), time.monotonic() - started)

    async def _renew_leases(self) -> None:
        now = time.monotonic()
        if self._outboxes and now >= self._renew_at:
            self._renew_at = now + self._renewal_seconds
            ours = set(self._outboxes)
            for answer_id in ours - await self._database.run(leases.renew, ours):
                self._lose(answer_id)

    async def _commit(self, entries: list[log.Entry]) -> None:
        if not entries:
            return
        try:
            saved = await self._database.run(log.append, entries)
        except DatabaseAwayError:
            raise
        except Exception as error:
            if len(entries) > 1:  # one answer's bad data must not fail the others'
                for entry in entries:
                    await self._commit([entry])
                return
            log_refusal(entries[0].answer_id, error)
            saved = set()

        for entry in entries:
            if entry.answer_id in saved:
                outbox = self._outboxes[entry.answer_id]
                metrics.COMMIT_LAG.observe(outbox.lag)
                outbox.saved(entry)
            else:
                self._lose(entry.answer_id)
        self._listener.saved([e for e in entries if e.answer_id in saved])

    async def _end_answers(self) -> None:
        for answer_id, outbox in list(self._outboxes.items()):
            if outcome := outbox.ending:
                next_round = None
                try:
                    next_round = await self._database.run(
                        rounds.conclude, answer_id, outcome, outbox.verdicts
                    )
                except DatabaseAwayError:
                    raise
                except Exception as error:  # its lease lapses, and a sweep ends it
                    log_refusal(answer_id, error)
                del self._outboxes[answer_id]
                self._listener.finished(answer_id, next_round)

    def _lose(self, answer_id: int) -> None:
        self._outboxes[answer_id].discard()
        self._listener.lost(answer_id)


def pause_after(answers: int, took: float) -> float:
    """Frames grow coarser as more answers speak, or as the database slows."""
    tick = limits.TICK_SECONDS + answers * limits.TICK_SECONDS_PER_ANSWER
    return min(max(tick - took, took), limits.SLOWEST_TICK_SECONDS)


def log_refusal(answer_id: int, error: Exception) -> None:
    facts = {"answer_id": answer_id, "error": type(error).__name__}
    logger.error("the database refused an answer", extra=facts)
