"""Everything that runs in one process, and how it starts and stops.

It lives on the event loop. Views, on their threads, only read it, and `admit`.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import Context
from functools import partial
from typing import Any

from channels.layers import get_channel_layer
from django.conf import settings

from chatapp.catalog.offers import Offer
from chatapp.chat.ending import answer_ended
from chatapp.chat.log import Entry
from chatapp.live import metrics, retention
from chatapp.live.feeds import Feeds
from chatapp.live.hints import Hints
from chatapp.live.runner import Runner
from chatapp.live.sweeper import Sweeper
from chatapp.live.writer import Writer
from streaming import limits
from streaming.reasons import Reason

logger = logging.getLogger(__name__)

Launch = Callable[[int, Offer], None]


class NoRoomError(Exception):
    """This process is full, or is shutting down."""


class Runtime:
    def __init__(self) -> None:
        self.accepting = False
        self.closing = False  # readers should finish, and come back to another process
        self.feeds = Feeds()
        self._runners: dict[int, Runner] = {}
        self._writer = Writer(self, settings.TUNING.lease_seconds)
        self._hints: Hints | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._admitted = 0
        self._admission = threading.Lock()
        self._hurried = self._out_of_time = False

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        layer = get_channel_layer()
        jobs: list[Callable[[], Awaitable[None]]] = [
            self._writer.run,
            Sweeper(self._runners).run,
            partial(self.feeds.watch, self._runners, hinted=layer is not None),
        ]
        if settings.RETENTION_DAYS:
            jobs.append(partial(retention.enforce, settings.RETENTION_DAYS))
        if layer is not None:
            self._hints = Hints(layer, self._on_hint)
            jobs += [self._hints.send, self._hints.receive]
        self._tasks = [asyncio.create_task(_keep_running(job)) for job in jobs]
        answer_ended.connect(self._on_answer_ended)
        metrics.RUNNING.set_function(self._runners.__len__)
        self.accepting = True

    @property
    def writes_are_failing(self) -> bool:
        return self._writer.failing

    @contextmanager
    def admit(self) -> Iterator[Launch]:
        """Hold a place while an answer is stored. Launching it keeps the place."""
        with self._admission:
            if not self.accepting or self._admitted >= settings.TUNING.running_answers:
                metrics.REFUSED.inc()
                raise NoRoomError
            self._admitted += 1
        launched = False

        def launch(answer_id: int, offer: Offer) -> None:
            nonlocal launched
            self._on_loop(partial(self._launch, answer_id, offer))
            launched = True

        try:
            yield launch
        finally:
            if not launched:
                self._release()

    async def shut_down(self) -> None:
        """Let running answers finish for a while, and end the rest as cut short."""
        with self._admission:
            self.accepting = False
        logger.info("shutting down", extra={"running_answers": self._admitted})
        grace = settings.TUNING.shutdown_seconds
        await _until(lambda: not self._admitted or self._hurried, grace)
        self._out_of_time = True
        for runner in self._runners.values():
            runner.cancel(Reason.SERVER_SHUTDOWN)
        await _until(lambda: not self._admitted, limits.LAST_COMMITS_SECONDS)
        if self._admitted:
            facts = {"answer_ids": list(self._runners)}
            logger.warning("answers are left for a sweep to end", extra=facts)

        self.closing = True
        self.feeds.wake_all()
        await _until(lambda: not self.feeds.readers, limits.FAREWELL_SECONDS)
        await asyncio.sleep(limits.TICK_SECONDS)  # the last bytes and hints leave
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks, timeout=limits.FAREWELL_SECONDS)

    def hurry(self) -> None:
        self._hurried = True

    # The writer's listener

    def saved(self, entries: list[Entry]) -> None:
        self.feeds.committed(entries)
        if self._hints:
            self._hints.tell(moved=[entry.answer_id for entry in entries])

    def lost(self, answer_id: int) -> None:
        # Stop or a sweep has usually ended the row, and then this reason is not used.
        if runner := self._runners.get(answer_id):
            runner.cancel(Reason.STORAGE_ERROR)

    def finished(self, answer_id: int, next_round: int | None) -> None:
        runner = self._runners.pop(answer_id)
        if next_round:
            self._launch(next_round, runner.offer)
        else:
            self._release()

    def _launch(self, answer_id: int, offer: Offer) -> None:
        facts = {"answer_id": answer_id, "model": offer.name}
        logger.info("answer started", extra=facts)
        runner = self._runners[answer_id] = Runner(offer, self._writer.open(answer_id))
        if self._out_of_time:
            runner.cancel(Reason.SERVER_SHUTDOWN)

    def _release(self) -> None:
        with self._admission:
            self._admitted -= 1

    def _on_answer_ended(
        self, answer_id: int, status: str, reason: str, **_: Any
    ) -> None:
        metrics.OUTCOMES.labels(status, reason).inc()
        self._on_loop(partial(self._ended_here, answer_id))

    def _ended_here(self, answer_id: int) -> None:
        self.lost(answer_id)
        self.feeds.look_again([answer_id])
        if self._hints:
            self._hints.tell(ended=[answer_id])

    def _on_hint(self, moved: list[int], ended: list[int]) -> None:
        # It may come from another installation on this Redis, so the database decides.
        if self._runners.keys() & ended:
            self._writer.check_leases()
        self.feeds.look_again(moved + ended)

    def _on_loop(self, call: Callable[[], None]) -> None:
        # A view's context would tie the work to that request's thread and connection.
        self._loop.call_soon_threadsafe(call, context=Context())


async def _keep_running(job: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await job()
        except Exception:
            logger.exception("a background job crashed, and starts again")
            await asyncio.sleep(limits.SWEEP_SECONDS)


async def _until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(limits.TICK_SECONDS)


runtime = Runtime()
