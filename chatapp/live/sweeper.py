"""Clearing up after dead processes and finished answers. Every process does it."""

import asyncio
import time
from collections.abc import Container

from django.conf import settings

from chatapp.chat import leases, log
from chatapp.chat.ending import end_answer
from chatapp.live.threads import REFUSALS, DatabaseAwayError, database
from chatapp.live.writer import log_refusal
from streaming import limits
from streaming.reasons import Reason


class Sweeper:
    def __init__(self, own_answers: Container[int]) -> None:
        self._own_answers = own_answers
        self._suspects: set[int] = set()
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
        overdue = await database.run(leases.overdue)
        suspects = {id_ for id_ in overdue if id_ not in self._own_answers}
        if suspects:
            await database.run(leases.touch, suspects)  # a full disk still reads
        if self._away:
            # Nobody could renew during the outage, so the living get a lease's time.
            self._away = False
            self._reap_from = time.monotonic() + settings.TUNING.lease_seconds
        # These have had since the last sweep to renew, with writes known to work.
        silent, self._suspects = suspects & self._suspects, suspects
        if silent and time.monotonic() >= self._reap_from:
            for answer_id in await database.run(leases.expired):
                if answer_id in silent:
                    try:
                        await database.run(end_answer, answer_id, Reason.SERVER_LOST)
                    except REFUSALS as error:
                        log_refusal(answer_id, error)

    async def _prune(self) -> None:
        window = settings.TUNING.replay_seconds
        if time.monotonic() < self._prune_at:
            return
        if await database.run(log.prune, window) < limits.PRUNED_PER_SWEEP:
            self._prune_at = time.monotonic() + window / limits.PRUNES_PER_WINDOW
