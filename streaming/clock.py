"""One beat for reading models and committing what they said.

A read costs several times as much as the token that it brings, and nothing can be shown
before the next commit anyway. So between ticks, tokens wait in their sockets.
"""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar

from streaming import limits


class Clock:
    """It ticks only while something waits, and nothing can hold a tick up."""

    def __init__(self, seconds: float = limits.TICK_SECONDS) -> None:
        self.seconds = seconds
        self._callbacks: list[Callable[[], None]] = []

    def call_at_next_tick(self, callback: Callable[[], None]) -> None:
        """Call it once. It must neither block nor raise."""
        if not self._callbacks:
            loop = asyncio.get_running_loop()
            loop.call_later(self.seconds - loop.time() % self.seconds, self._ring)
        self._callbacks.append(callback)

    async def next_tick(self) -> None:
        tick = asyncio.Event()
        self.call_at_next_tick(tick.set)
        await tick.wait()

    async def next_tick_read(self) -> None:
        """Wait for the next tick, and then until the streams have been read."""
        await self.next_tick()
        for _ in range(limits.READ_TURNS):
            await asyncio.sleep(0)

    def _ring(self) -> None:
        callbacks, self._callbacks = self._callbacks, []
        for callback in callbacks:
            callback()


# Set by the task that runs an answer. With none, a stream is read as it comes.
reading_clock: ContextVar[Clock | None] = ContextVar("reading_clock", default=None)
