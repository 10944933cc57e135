"""A list that another server holds: a provider's models, or an MCP server's tools."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from chatapp import limits
from chatapp.connections import release_connection
from streaming.reasons import Reason, StreamError

logger = logging.getLogger(__name__)

T = TypeVar("T")

_DONE: Future[None] = Future()
_DONE.set_result(None)


class Listing(Generic[T]):
    """It keeps the last good list, and fetches a newer on a thread of its own."""

    def __init__(
        self,
        name: str,
        fetch: Callable[[], Awaitable[list[T]]],
        seconds: float,
        pauses: tuple[float, float] = (0, math.inf),
    ) -> None:
        self.name = name
        self.failure: Reason | None = None
        self.last_good: list[T] = []
        self._fetch = fetch
        self._seconds = seconds
        self._pauses = pauses  # the shortest and the longest, after a failure
        self._fresh_until = 0.0
        self._first_wanted = 0.0
        self._fetched: Future[None] = Future()
        self._lock = threading.Lock()

    def refresh(self) -> Future[None]:
        """Begin a fetch if one is due. Waiting on the future takes no thread.

        It is done once there is a list, however old, or the fetch has failed.
        """
        with self._lock:
            if time.monotonic() >= self._fresh_until:
                self._fresh_until = math.inf
                self._fetched = Future()
                self._fetched.set_running_or_notify_cancel()  # no waiter can cancel it
                threading.Thread(target=self._update, daemon=True).start()
            return _DONE if self.last_good else self._fetched

    def wait(self) -> None:
        """For a thread. A coroutine awaits the future of `refresh` instead."""
        if not (fetched := self.refresh()).done():
            release_connection()
            fetched.result()

    def wait_for_first(self, seconds: float) -> None:
        """For a list that is only nice to have: nobody waits past its first seconds."""
        fetched = self.refresh()
        with self._lock:
            self._first_wanted = self._first_wanted or time.monotonic()
        left = self._first_wanted + seconds - time.monotonic()
        if left > 0 and not fetched.done():
            release_connection()
            wait([fetched], left)

    def _update(self) -> None:
        started, fetched = time.monotonic(), self._fetched
        pause: float = self._seconds
        try:
            self.last_good, self.failure = asyncio.run(self._fetch_in_time()), None
            pause = limits.LIST_CACHE_SECONDS
        except StreamError as error:
            self.failure = error.reason
            details = {"source": self.name, "reason": error.reason}
            logger.warning("a list could not be fetched", extra=details)
            # The slower it fails, the more rarely anyone is made to wait for it.
            pause = (time.monotonic() - started) * limits.LIST_PATIENCE
            pause = min(max(pause, self._pauses[0]), self._pauses[1])
        finally:
            self._fresh_until = time.monotonic() + pause
            fetched.set_result(None)

    async def _fetch_in_time(self) -> list[T]:
        try:
            async with asyncio.timeout(self._seconds):
                return await self._fetch()
        except TimeoutError:
            raise StreamError(Reason.DEADLINE) from None
