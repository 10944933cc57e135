"""Everything that runs in one process, and how it starts and stops.

It lives on the event loop. Views, on their threads, only read it, and `admit`.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import Context
from functools import partial
from typing import Any

from channels.layers import get_channel_layer
from django.conf import settings

from chatapp import limits
from chatapp.chat import titles
from chatapp.chat.ending import answer_ended
from chatapp.importing.models import JOB as IMPORT
from chatapp.live import chores, import_job, metrics, titling
from chatapp.live.admission import Admission, Launch, Order
from chatapp.live.database import Database, WriteHealth
from chatapp.live.hints import Hints
from chatapp.live.job_runner import JobRunner
from chatapp.live.late_stops import LateStops
from chatapp.live.lease_keeper import LeaseKeeper
from chatapp.live.queueing import QueueRunner
from chatapp.live.reader import Readers
from chatapp.live.runner import Runner
from chatapp.live.sweeper import Sweeper
from chatapp.live.tail import Tails
from chatapp.live.writer import Writer
from streaming.clock import Clock
from streaming.reasons import Reason
from streaming.stretch import Stretch

logger = logging.getLogger(__name__)

Work = Callable[[], Awaitable[None]]


class Runtime:
    def __init__(self) -> None:
        self._commits = Database("writer")
        self._renewals = Database("leases")
        self._reads = Database("reads", limits.READ_THREADS)
        self._rounds = Database("rounds", limits.ROUND_THREADS)
        self._chores = Database("chores")
        self._later = Database("jobs")
        self._queued = Database("queue")

        self.admission = Admission(settings.TUNING.running_answers)
        self.writes = WriteHealth()
        self.tails = Tails(self._reads)
        self.readers = Readers(self.tails, self._reads)
        self._clock = Clock()
        self._runners: dict[int, Runner] = {}
        self._writer = Writer(
            self._commits, self._clock, self.writes, self._publish, self._let_go
        )
        self._leases = LeaseKeeper(
            self._renewals, self.writes, self._writer, self._runners, self._let_go
        )
        self._job_runner = JobRunner(
            self._later, {titles.JOB: titling.write_title}, limits.RUNNING_JOBS
        )
        # Apart, since one can take an hour.
        self._import_runner = JobRunner(
            self._later, {IMPORT: import_job.run_import}, limits.RUNNING_IMPORTS
        )
        self._queue_runner = QueueRunner(self, self._rounds, self._queued)
        self._late_stops = LateStops(self._rounds)
        layer = get_channel_layer()
        self._hints = Hints(layer, self._on_hint) if layer else None
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_hurried = self._is_out_of_time = False

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        for work in self._background_work():
            self._start_task(partial(_keep_running, work))
        answer_ended.connect(self._on_answer_ended)
        metrics.RUNNING.set_function(self._runners.__len__)
        self.admission.open()

    @contextmanager
    def admit(self) -> Iterator[Launch]:
        """Hold a place while an answer is stored. Launching it keeps the place."""
        self.admission.take()
        has_launched = False

        def launch(answer_id: int, order: Order) -> None:
            nonlocal has_launched
            turn = partial(self._run_turn, answer_id, order)
            self._on_loop(self._start_task, turn)
            has_launched = True

        try:
            yield launch
        finally:
            if not has_launched:
                self.admission.give_back()

    def stop(self, answer_id: int) -> None:
        """Stop it if it runs here. Its upstream closes, even with the database away."""
        self._on_loop(self._cancel, answer_id, Reason.USER_CANCEL)

    def keep_stop(self, answer_id: int, reason: Reason) -> None:
        """For a Stop that could not be saved: obey it here now, and save it later."""
        self._on_loop(self._cancel, answer_id, reason)
        self._on_loop(self._late_stops.add, answer_id, reason)

    def look_for_imports(self) -> None:
        self._on_loop(self._import_runner.wake)

    async def shut_down(self) -> None:
        """Let running answers finish for a while, and end the rest as cut short."""
        self.admission.close()
        logger.info("shutting down", extra={"running_answers": self.admission.taken})
        await self._end_answers()
        self.readers.send_away()
        await _until(lambda: not self.tails.readers, limits.LAST_PATCHES_SECONDS)
        # The last bytes and hints leave.
        await asyncio.sleep(limits.SHUTDOWN_POLL_SECONDS)

        answer_ended.disconnect(self._on_answer_ended)
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks, timeout=limits.LAST_PATCHES_SECONDS)
        for database in (
            *(self._commits, self._renewals, self._reads),
            *(self._rounds, self._chores, self._later, self._queued),
        ):
            database.close()

    def hurry(self) -> None:
        """Shutting down gives running answers no more time."""
        self._is_hurried = True

    def _background_work(self) -> Iterator[Work]:
        yield self._writer.run
        yield self._leases.run
        yield self._job_runner.run
        yield self._import_runner.run
        yield self._queue_runner.run
        yield self._late_stops.run
        yield Sweeper(self._rounds, self._runners).run
        yield partial(self.tails.watch, self._runners, is_hinted=bool(self._hints))
        yield partial(chores.index_long_messages, self._rounds, self._chores)
        yield partial(chores.drop_abandoned_uploads, self._chores)
        if settings.LOCAL_MODEL:
            yield partial(chores.release_unused_local_model, self._chores)
        if settings.RETENTION_DAYS:
            yield partial(
                chores.delete_old_chats, self._chores, settings.RETENTION_DAYS
            )
        if self._hints:
            yield from (self._hints.send, self._hints.receive)

    async def _run_turn(self, answer_id: int | None, order: Order) -> None:
        """An answer, and each round that follows it with no approval needed."""
        try:
            while answer_id:
                answer_id = await self._run_answer(answer_id, order)
        finally:
            self.admission.give_back()
            self._job_runner.wake()
            self._queue_runner.wake()

    async def _run_answer(self, answer_id: int, order: Order) -> int | None:
        facts = {"answer_id": answer_id, "model": order.offer.name}
        logger.info("answer started", extra=facts)
        outbox = self._writer.open(answer_id)
        runner = Runner(order, outbox, self._rounds, self._clock)
        self._runners[answer_id] = runner
        if self._is_out_of_time:
            runner.cancel(Reason.SERVER_SHUTDOWN)
        try:
            return await runner.finish()
        finally:
            del self._runners[answer_id]

    async def _end_answers(self) -> None:
        admission, grace = self.admission, settings.TUNING.shutdown_seconds
        await _until(lambda: not admission.taken or self._is_hurried, grace)
        self._is_out_of_time = True
        for runner in self._runners.values():
            runner.cancel(Reason.SERVER_SHUTDOWN)
        await _until(lambda: not admission.taken, limits.LAST_COMMITS_SECONDS)
        if admission.taken:
            facts = {"answer_ids": list(self._runners)}
            logger.warning("answers are left for a sweep to end", extra=facts)

    def _publish(self, stretch: Stretch) -> None:
        self.tails.add(stretch)
        if self._hints:
            self._hints.tell(moved=[stretch.answer_id])

    def _let_go(self, answer_id: int) -> None:
        """Its row takes no more text."""
        # Stop or a sweep has usually ended the row, and then this reason is not used.
        self._cancel(answer_id, Reason.STORAGE_ERROR)
        self.tails.mark_stale([answer_id])

    def _cancel(self, answer_id: int, reason: Reason) -> None:
        if runner := self._runners.get(answer_id):
            runner.cancel(reason)

    def _on_answer_ended(
        self, answer_id: int, status: str, reason: str, **_: Any
    ) -> None:
        """This comes on whichever thread has ended it."""
        metrics.OUTCOMES.labels(status, reason).inc()
        self._on_loop(self._let_go, answer_id)
        if self._hints:
            self._on_loop(partial(self._hints.tell, ended=[answer_id]))

    def _on_hint(self, moved: list[int], ended: list[int]) -> None:
        # It may come from another installation on this Redis, so the database decides.
        if self._runners.keys() & ended:
            self._leases.renew_now()
        self.tails.mark_stale(moved + ended)

    def _start_task(self, work: Work) -> None:
        task = asyncio.ensure_future(work())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _on_loop(self, call: Callable[..., None], *args: object) -> None:
        # A view's context would tie the work to that request's thread and connection.
        self._loop.call_soon_threadsafe(call, *args, context=Context())


async def _keep_running(work: Work) -> None:
    while True:
        try:
            await work()
        except Exception:
            logger.exception("a background job crashed, and starts again")
            await asyncio.sleep(limits.SWEEP_SECONDS)


async def _until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(limits.SHUTDOWN_POLL_SECONDS)
