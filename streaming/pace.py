"""Reading models in step with the commits.

A read costs several times as much as the token that it brings, and nothing can be
shown before the next commit anyway. So until then, tokens wait in their sockets.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streaming import limits


class Pace:
    """Shared by the generations that are saved together. Unheld, it delays nothing."""

    def __init__(self) -> None:
        self._free = asyncio.Event()
        self._free.set()

    @property
    def is_held(self) -> bool:
        return not self._free.is_set()

    async def wait(self) -> None:
        await self._free.wait()

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Hold the generations back, and afterwards let them read what has come."""
        self._free.clear()
        # A commit that hangs must not keep them from noticing their limits.
        loop = asyncio.get_running_loop()
        timer = loop.call_later(limits.SLOWEST_TICK_SECONDS, self._free.set)
        try:
            yield
        finally:
            timer.cancel()
            self._free.set()
        for _ in range(limits.READ_TURNS):
            await asyncio.sleep(0)
