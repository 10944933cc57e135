"""Clearing up after dead processes and finished answers. Every process does it."""

import asyncio
import time
from collections.abc import Container

from django.conf import settings

from chatapp import limits
from chatapp.chat import leases, log
from chatapp.chat.ending import end_answer
from chatapp.live.database import Database, DatabaseAwayError, log_failure
from streaming.reasons import Reason


class Sweeper:
    def __init__(self, database: Database, own_answers: Container[int]) -> None:
        self._database = database
        self._own_answers = own_answers
        self._suspects: set[int] = set()
        self._failed: set[int] = set()  # to end, which is tried again but logged once
        self._away = False
        self._reap_from = 0.0
        self._prune_at = 0.0

    async def run(self) -> None:
        while True:
            await self.sweep()
            await asyncio.sleep(limits.SWEEP_SECONDS)

    async def sweep(self) -> None:
        try:
            await self._reap()
            await self._prune()
        except DatabaseAwayError:
            self._away = True

    async def _reap(self) -> None:
        """A lapsed lease means death only if its owner could have renewed it."""
        overdue = await self._database.run(leases.overdue)
        suspects = {id_ for id_ in overdue if id_ not in self._own_answers}
        if suspects:
            await self._database.run(leases.touch, suspects)  # a full disk still reads
        if self._away:
            # Nobody could renew during the outage, so the living get a lease's time.
            self._away = False
            self._reap_from = time.monotonic() + settings.TUNING.lease_seconds
        # These have had since the last sweep to renew, with writes known to work.
        silent, self._suspects = suspects & self._suspects, suspects
        self._failed &= suspects
        if silent and time.monotonic() >= self._reap_from:
            for answer_id in await self._database.run(leases.expired):
                if answer_id in silent:
                    await self._end_as_lost(answer_id)

    async def _end_as_lost(self, answer_id: int) -> None:
        try:
            await self._database.run(end_answer, answer_id, Reason.SERVER_LOST)
        except DatabaseAwayError:
            raise
        except Exception as error:  # the others must still be ended
            if answer_id not in self._failed:
                log_failure(answer_id, error)
            self._failed.add(answer_id)

    async def _prune(self) -> None:
        window = settings.TUNING.replay_seconds
        if time.monotonic() < self._prune_at:
            return
        if await self._database.run(log.prune, window) < limits.PRUNED_PER_SWEEP:
            self._prune_at = time.monotonic() + window / limits.PRUNES_PER_WINDOW
