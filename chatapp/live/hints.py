"""Telling other processes to look at the database. A lost hint costs only delay."""

import asyncio
import logging
from collections.abc import Callable, Iterable

from channels.layers import BaseChannelLayer

from chatapp import limits

logger = logging.getLogger(__name__)

_GROUP = "answers"


class Hints:
    """`on_hint` is given the answers that have moved on, and those that have ended."""

    def __init__(
        self, layer: BaseChannelLayer, on_hint: Callable[[list[int], list[int]], None]
    ) -> None:
        self._layer = layer
        self._on_hint = on_hint
        self._channel = ""
        self._moved: set[int] = set()
        self._ended: set[int] = set()
        self._due = asyncio.Event()
        self._failing = False

    def tell(self, moved: Iterable[int] = (), ended: Iterable[int] = ()) -> None:
        self._moved.update(moved)
        self._ended.update(ended)
        self._due.set()

    async def send(self) -> None:
        while await self._due.wait():
            self._due.clear()
            moved, ended = list(self._moved), list(self._ended)
            self._moved, self._ended = set(), set()
            hint = {
                "type": "hint",
                "from": self._channel,
                "moved": moved,
                "ended": ended,
            }
            try:
                async with asyncio.timeout(limits.HINT_SECONDS):
                    await self._layer.group_send(_GROUP, hint)
                self._failing = False
            except Exception as error:
                await self._rest_after(error)

    async def receive(self) -> None:
        while True:
            try:
                self._channel = self._channel or await self._layer.new_channel()
                await self._layer.group_add(_GROUP, self._channel)
                while hint := await self._layer.receive(self._channel):
                    if hint["from"] != self._channel:
                        self._on_hint(hint["moved"], hint["ended"])
            except Exception as error:
                await self._rest_after(error)

    async def _rest_after(self, error: Exception) -> None:
        if not self._failing:
            facts = {"error": type(error).__name__}
            logger.warning("Redis is away: check it, and REDIS_URL", extra=facts)
        self._failing = True
        await asyncio.sleep(limits.WATCH_SECONDS)
