"""A list that another server holds: a provider's models, or an MCP server's tools."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from streaming import limits
from streaming.reasons import Reason, StreamError

logger = logging.getLogger(__name__)

T = TypeVar("T")


class Listing(Generic[T]):
    """It keeps the last good list. Reading may block, so do that on a thread."""

    def __init__(
        self, name: str, fetch: Callable[[], Awaitable[list[T]]], seconds: float
    ) -> None:
        self.name = name
        self.failure: Reason | None = None
        self._fetch = fetch
        self._seconds = seconds
        self.last_good: list[T] = []
        self._fresh_until = 0.0
        self._lock = threading.Lock()

    def items(self, *, wait: bool = True) -> list[T]:
        with self._lock:
            if time.monotonic() >= self._fresh_until:
                self._fresh_until = time.monotonic() + self._seconds + 1
                self._refreshing = threading.Thread(target=self._refresh, daemon=True)
                self._refreshing.start()
        if wait and not self.last_good:  # with a list in hand, none waits for a newer
            self._refreshing.join()
        return self.last_good

    def _refresh(self) -> None:
        started = time.monotonic()
        try:
            self.last_good, self.failure = asyncio.run(self._fetch_in_time()), None
            pause: float = limits.LIST_CACHE_SECONDS
        except StreamError as error:
            self.failure = error.reason
            details = {"source": self.name, "reason": error.reason}
            logger.warning("a list could not be fetched", extra=details)
            # The slower it fails, the more rarely a page is made to wait for it.
            pause = (time.monotonic() - started) * limits.LIST_PATIENCE
        self._fresh_until = time.monotonic() + pause

    async def _fetch_in_time(self) -> list[T]:
        try:
            async with asyncio.timeout(self._seconds):
                return await self._fetch()
        except TimeoutError:
            raise StreamError(Reason.DEADLINE) from None
