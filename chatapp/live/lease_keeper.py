"""Renewing this process's leases, on a task and a connection of their own."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress

from django.conf import settings

from chatapp import limits
from chatapp.chat import leases
from chatapp.live.database import Database, DatabaseAwayError, WriteHealth
from chatapp.live.writer import Writer


class LeaseKeeper:
    """`on_lost` hears of each answer that has ended elsewhere, or was deleted."""

    def __init__(
        self,
        database: Database,
        health: WriteHealth,
        writer: Writer,
        own_answers: Collection[int],
        on_lost: Callable[[int], None],
    ) -> None:
        self._database = database
        self._health = health
        self._writer = writer
        self._own_answers = own_answers
        self._on_lost = on_lost
        self._is_due = asyncio.Event()

    def renew_now(self) -> None:
        self._is_due.set()

    async def run(self) -> None:
        usual = settings.TUNING.lease_seconds / limits.RENEWALS_PER_LEASE
        while True:
            self._is_due.clear()
            has_renewed = await self._renew()
            pause = usual if has_renewed else min(usual, limits.WRITE_RETRY_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._is_due.wait()

    async def _renew(self) -> bool:
        # A process that cannot save its answers must not keep others from ending them.
        if self._writer.stuck_seconds > settings.TUNING.lease_seconds / 2:
            return False
        if ours := set(self._own_answers):
            try:
                renewed = await self._database.run(leases.renew, ours)
            except DatabaseAwayError as error:
                self._health.note_failure(self, error)
                return False
            for answer_id in ours - renewed:
                self._on_lost(answer_id)
        self._health.note_success(self)
        return True
