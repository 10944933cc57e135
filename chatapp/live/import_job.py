"""The job that has a child process run an import, or undo one."""

import asyncio
import logging
import math

from django.db import transaction

from chatapp import limits
from chatapp.importing import worker
from chatapp.importing.models import Import, State
from chatapp.jobs import queue
from chatapp.jobs.models import Job
from chatapp.live.database import Database
from streaming.children.child import Bounds, Child

logger = logging.getLogger(__name__)

BOUNDS = Bounds(seconds=math.inf, megabytes=3072, idle_seconds=1, niceness=5)


async def run_import(database: Database, job: Job) -> None:
    """The child ends with this process, and another then goes on where it was."""
    working = asyncio.wrap_future(
        Child("import", BOUNDS).submit(worker.work, job.subject)
    )
    while not working.done():
        await database.run_with_retry(queue.renew, job, limits.IMPORT_LEASE_SECONDS)
        await asyncio.wait([working], timeout=limits.IMPORT_LEASE_SECONDS / 4)
    if error := working.exception():
        logger.error("an import failed", extra={"error": type(error).__name__})
        if job.attempts < job.most_attempts:
            return  # its lease lapses, and it is tried again
    await database.run_with_retry(_finish, job, bool(error))


@transaction.atomic
def _finish(job: Job, has_failed: bool) -> None:
    run = Import.objects.filter(id=job.subject).first()
    is_unfinished = run and run.state != State.ENDED
    if is_unfinished and not has_failed:  # Undo was pressed in this very moment
        queue.renew(job, 0)
    elif queue.finish(job) and run and is_unfinished:
        run.give_up()
