"""Blocking work, kept from holding up the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from django import db

from streaming import limits

T = TypeVar("T")
Args = TypeVarTuple("Args")

# These are about one call's data. Repeating it would only hold up everything else.
REFUSALS = (db.DataError, db.IntegrityError, db.NotSupportedError, db.ProgrammingError)


class DatabaseAwayError(Exception):
    """The call may or may not have taken effect, and is worth repeating later."""


class Database:
    """Threads that keep their connections, so that a tick need not open one."""

    def __init__(self, threads: int, name: str) -> None:
        self._executor = ThreadPoolExecutor(threads, name)

    async def run(self, work: Callable[[*Args], T], *args: *Args) -> T:
        def attempt() -> T:
            try:
                return work(*args)
            except REFUSALS:
                raise
            except db.Error as error:
                db.connection.close()
                # Only the name: a database's message can quote the row.
                raise DatabaseAwayError(type(error.__cause__).__name__) from None

        return await asyncio.wrap_future(self._executor.submit(attempt))

    async def insist(self, work: Callable[[*Args], T], *args: *Args) -> T:
        """Repeat the call until the database is back."""
        while True:
            try:
                return await self.run(work, *args)
            except DatabaseAwayError:
                await asyncio.sleep(limits.WRITE_RETRY_SECONDS)


database = Database(limits.DATABASE_THREADS, "database")
_renderers = ThreadPoolExecutor(limits.RENDER_THREADS, "render")
_turns = asyncio.Lock()


async def off_loop(work: Callable[[*Args], T], *args: *Args) -> T:
    return await asyncio.wrap_future(_renderers.submit(work, *args))


async def take_turn() -> None:
    """Queue for the loop, so that it serves requests between any two renderings."""
    async with _turns:
        await asyncio.sleep(0)
