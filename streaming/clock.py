"""One beat for reading models and committing what they said.

A read costs several times as much as the token that it brings, and nothing can be shown
before the next commit anyway. So tokens wait in their sockets for their stream's turn.
"""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar

from streaming import limits


class Clock:
    """It ticks only while something waits, and nothing can hold a tick up."""

    def __init__(self, seconds: float = limits.TICK_SECONDS) -> None:
        self.seconds = seconds
        self._ticks = 0
        self._is_wound = False
        self._tick = asyncio.Event()
        self._streams: deque[tuple[int, Callable[[], None]]] = deque()

    def call_in_turn(self, callback: Callable[[], None]) -> None:
        """Call it once, when a stream has rested. It must neither block nor raise."""
        self._streams.append((self._ticks + limits.REST_TICKS, callback))
        self._wind()

    async def next_tick_read(self) -> None:
        """Wait for the next tick, and then until its streams have been read."""
        self._wind()
        await self._tick.wait()
        for _ in range(limits.READ_TURNS):
            await asyncio.sleep(0)

    def _wind(self) -> None:
        if not self._is_wound:
            self._is_wound = True
            loop = asyncio.get_running_loop()
            loop.call_later(self.seconds - loop.time() % self.seconds, self._ring)

    def _ring(self) -> None:
        """A crowd takes turns, so that a frame waits behind only a part of it."""
        self._is_wound = False
        self._ticks += 1
        share = math.ceil(len(self._streams) / limits.CROWDED_REST_TICKS)
        for _ in range(max(share, limits.STREAMS_PER_TICK)):
            if not self._streams or self._streams[0][0] > self._ticks:
                break
            self._streams.popleft()[1]()
        self._tick.set()
        self._tick.clear()
        if self._streams:
            self._wind()


# Set by the task that runs an answer. With none, a stream is read as it comes.
reading_clock: ContextVar[Clock | None] = ContextVar("reading_clock", default=None)
