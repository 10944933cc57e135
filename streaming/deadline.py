"""A timeout that is cheap to put off, as every token does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Deadline:
    """Putting it off only notes the time. Its timer, once it rings, is set again."""

    def __init__(self, timeout: asyncio.Timeout, seconds: float) -> None:
        self._timeout = timeout
        self._loop = asyncio.get_running_loop()
        self._due = self._loop.time() + seconds
        self._timer = self._loop.call_at(self._due, self._ring)

    @classmethod
    @asynccontextmanager
    async def after(cls, seconds: float) -> AsyncIterator["Deadline"]:
        """As `asyncio.timeout`, it raises TimeoutError."""
        async with asyncio.timeout(None) as timeout:
            deadline = cls(timeout, seconds)
            try:
                yield deadline
            finally:
                deadline._timer.cancel()

    def allow(self, seconds: float) -> None:
        """Move it to so long from now, whether that is later or sooner."""
        self._due = self._loop.time() + seconds
        if self._due < self._timer.when():
            self._timer.cancel()
            self._timer = self._loop.call_at(self._due, self._ring)

    def _ring(self) -> None:
        if self._due > self._timer.when():
            self._timer = self._loop.call_at(self._due, self._ring)
        else:
            self._timeout.reschedule(self._due)
