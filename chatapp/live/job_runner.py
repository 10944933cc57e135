"""Running the jobs that this process can claim, a few at a time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from chatapp import limits
from chatapp.jobs import queue
from chatapp.jobs.models import Job
from chatapp.live.database import Database

logger = logging.getLogger(__name__)

Handler = Callable[[Database, Job], Awaitable[None]]  # it calls `queue.finish`


class JobRunner:
    def __init__(
        self, database: Database, handlers: Mapping[str, Handler], places: int
    ) -> None:
        self._database = database
        self._handlers = handlers
        self._has_news = asyncio.Event()
        self._room = asyncio.Semaphore(places)

    def wake(self) -> None:
        self._has_news.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as running:
            while True:
                await self._room.acquire()
                running.create_task(self._do(await self._next()))

    async def _next(self) -> Job:
        while True:
            self._has_news.clear()
            kinds = list(self._handlers)
            if job := await self._database.run_with_retry(queue.claim, kinds):
                return job
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_news.wait(), limits.JOB_POLL_SECONDS)

    async def _do(self, job: Job) -> None:
        try:
            await self._handlers[job.kind](self._database, job)
        except Exception:  # its lease lapses, and it is tried again
            logger.exception("a job crashed", extra={"kind": job.kind})
        finally:
            self._room.release()
