"""Sharing a few workers, so that one user's pile of work delays only that user."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple, TypeVar

from streaming.children.protocol import Cause, ChildError

T = TypeVar("T")

WAITING_PER_OWNER = 200  # several pages of answers, or of files


class _Job(NamedTuple):
    start: Callable[[], Future[Any]]
    outcome: Future[Any]


class Turns:
    """Runs `width` jobs at once, but only one of each owner. Owners take turns."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._waiting: dict[Hashable, deque[_Job]] = {}  # the next in turn comes first
        self._served: set[Hashable] = set()
        self._lock = threading.Lock()

    def submit(self, owner: Hashable, start: Callable[[], Future[T]]) -> Future[T]:
        """`start` must not block. A job cancelled while it waits never starts."""
        outcome: Future[T] = Future()
        with self._lock:
            jobs = self._waiting.setdefault(owner, deque())
            if len(jobs) < WAITING_PER_OWNER:
                jobs.append(_Job(start, outcome))
            else:
                outcome.set_exception(ChildError(Cause.QUEUE))
        self._start_due()
        return outcome

    def _start_due(self) -> None:
        while due := self._take_next():
            owner, job = due
            if not job.outcome.set_running_or_notify_cancel():
                self._release(owner)
                continue
            try:
                job.start().add_done_callback(partial(self._finish, owner, job.outcome))
            except Exception as error:
                self._release(owner)
                job.outcome.set_exception(error)

    def _take_next(self) -> tuple[Hashable, _Job] | None:
        with self._lock:
            free = [owner for owner in self._waiting if owner not in self._served]
            if not free or len(self._served) >= self._width:
                return None
            owner, jobs = free[0], self._waiting[free[0]]
            self._served.add(owner)
            job = jobs.popleft()
            if not jobs:
                del self._waiting[owner]
            return owner, job

    def _finish(self, owner: Hashable, outcome: Future[T], done: Future[T]) -> None:
        self._release(owner)
        copy_outcome(done, outcome)
        self._start_due()

    def _release(self, owner: Hashable) -> None:
        with self._lock:
            self._served.remove(owner)
            if jobs := self._waiting.pop(owner, None):
                self._waiting[owner] = jobs  # to the back of the line


def copy_outcome(source: Future[T], target: Future[T]) -> None:
    if error := source.exception():
        target.set_exception(error)
    else:
        target.set_result(source.result())
