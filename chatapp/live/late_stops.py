"""Stops that the database has refused, kept until it takes them."""

import asyncio

from chatapp.chat.ending import end_turn
from chatapp.live.database import Database
from streaming.reasons import Reason


class LateStops:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._reasons: dict[int, Reason] = {}  # by answer
        self._has_work = asyncio.Event()

    def add(self, answer_id: int, reason: Reason) -> None:
        self._reasons.setdefault(answer_id, reason)
        self._has_work.set()

    async def run(self) -> None:
        while True:
            while self._reasons:
                await self._database.run_with_retry(end_turn, *self._reasons.popitem())
            self._has_work.clear()
            await self._has_work.wait()
