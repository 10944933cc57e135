"""Sending one tick's jobs together, since a call to a child costs as much as a job."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Generic, TypeVar

from streaming import limits

Job = TypeVar("Job")
Result = TypeVar("Result")


class Batches(Generic[Job, Result]):
    """`send` is given the jobs of one turn of the loop, and gives a result for each."""

    def __init__(self, send: Callable[[list[Job]], Future[list[Result]]]) -> None:
        self._send = send
        self._jobs: list[Job] = []
        self._waiters: list[asyncio.Future[Result]] = []

    def submit(self, job: Job) -> asyncio.Future[Result]:
        loop = asyncio.get_running_loop()
        if not self._jobs:
            loop.call_soon(self._flush)
        waiter = loop.create_future()
        self._jobs.append(job)
        self._waiters.append(waiter)
        if len(self._jobs) == limits.STEPS_PER_BATCH:
            self._flush()
        return waiter

    def _flush(self) -> None:
        jobs, waiters, self._jobs, self._waiters = self._jobs, self._waiters, [], []
        if jobs:
            sent = asyncio.wrap_future(self._send(jobs))
            sent.add_done_callback(partial(_hand_out, waiters))


def _hand_out(
    waiters: list[asyncio.Future[Result]], sent: asyncio.Future[list[Result]]
) -> None:
    error = sent.exception()
    for at, waiter in enumerate(waiters):
        if waiter.cancelled():
            continue
        if error:
            waiter.set_exception(error)
        else:
            waiter.set_result(sent.result()[at])
