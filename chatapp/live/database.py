"""Using the database from the event loop, which must never wait for it."""

import asyncio
import logging
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from django import db

from chatapp import limits

logger = logging.getLogger(__name__)

T = TypeVar("T")
Args = TypeVarTuple("Args")

# These are about one call's data. Repeating it would only hold up everything else.
_REFUSALS = (db.DataError, db.IntegrityError, db.NotSupportedError, db.ProgrammingError)


class DatabaseAwayError(Exception):
    """The call may or may not have taken effect, and is worth repeating later."""


class Database:
    """Threads that keep their connections, so that a tick need not open one."""

    def __init__(self, name: str, threads: int = 1) -> None:
        self._executor = ThreadPoolExecutor(threads, name)

    async def run(self, work: Callable[[*Args], T], *args: *Args) -> T:
        def attempt() -> T:
            try:
                return work(*args)
            except _REFUSALS:
                raise
            except db.Error as error:
                db.connection.close()
                # Only the name: a database's message can quote the row.
                raise DatabaseAwayError(type(error.__cause__).__name__) from None

        return await asyncio.wrap_future(self._executor.submit(attempt))

    async def run_with_retry(self, work: Callable[[*Args], T], *args: *Args) -> T:
        """Repeat the call until the database is back."""
        while True:
            try:
                return await self.run(work, *args)
            except DatabaseAwayError:
                await asyncio.sleep(limits.WRITE_RETRY_SECONDS)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


class WriteHealth:
    """Whether writes work. An outage is logged once, whoever meets it."""

    def __init__(self) -> None:
        self._failing: set[object] = set()

    @property
    def is_failing(self) -> bool:
        return bool(self._failing)

    def note_failure(self, source: object, error: DatabaseAwayError) -> None:
        if not self._failing:
            logger.error("writes are failing", extra={"error": str(error)})
        self._failing.add(source)

    def note_success(self, source: object) -> None:
        if self._failing == {source}:
            logger.warning("writes work again")
        self._failing.discard(source)


def log_failure(answer_id: int, error: BaseException) -> None:
    """For what harms one answer only. A database's own message can quote the row."""
    if isinstance(error, db.Error):
        frames = traceback.format_tb(error.__traceback__)
        facts = {
            "answer_id": answer_id,
            "error": type(error).__name__,
            "frames": frames,
        }
        logger.error("the database refused an answer", extra=facts)
    else:
        logger.error("answer crashed", exc_info=error, extra={"answer_id": answer_id})
