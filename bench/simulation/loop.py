"""Event loops in virtual time, one for each process, that take turns on one thread."""

import asyncio
import heapq
import itertools
from collections.abc import Callable, Coroutine
from contextvars import Context
from typing import Any

# A step takes time, so that a timer can fall between any two.
STEP_SECONDS = 0.0001


class Scheduler:
    """Runs every loop's callbacks in the order of their times, and never waits."""

    def __init__(self) -> None:
        self.now = 1000.0
        self.steps = 0
        self.current: Loop | None = None
        self.serials = itertools.count()
        self._due: list[tuple[float, int, Loop, asyncio.Handle]] = []

    def add(self, when: float, loop: "Loop", handle: asyncio.Handle) -> None:
        entry = max(when, self.now), next(self.serials), loop, handle
        heapq.heappush(self._due, entry)

    def run_for(self, seconds: float) -> None:
        until = self.now + seconds
        while self._due and self._due[0][0] <= until:
            when, _, loop, handle = heapq.heappop(self._due)
            if not handle.cancelled():
                self._step(when, loop, handle)
        self.now = max(self.now, until)

    def _step(self, when: float, loop: "Loop", handle: asyncio.Handle) -> None:
        if when < loop.frozen_until:
            self.add(loop.frozen_until, loop, handle)
            return
        self.now, self.current = max(self.now, when) + STEP_SECONDS, loop
        self.steps += 1
        asyncio._set_running_loop(loop)
        try:
            handle._run()
            loop.after_step()
        finally:
            asyncio._set_running_loop(None)


class Loop(asyncio.BaseEventLoop):
    """It has no sockets, and leaves the running of its callbacks to the scheduler."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self.scheduler = scheduler
        self.frozen_until = 0.0
        self.is_halted = False
        self.after_step: Callable[[], None] = lambda: None
        self._tasks: dict[asyncio.Task[Any], None] = {}

    def halt(self) -> None:
        """Cancel every task, and any that is made later."""
        self.is_halted = True
        for task in self._tasks:
            task.cancel()

    def time(self) -> float:
        return self.scheduler.now

    def call_soon(  # type: ignore[override]
        self,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> asyncio.Handle:
        handle = asyncio.Handle(callback, args, self, context)
        self.scheduler.add(self.scheduler.now, self, handle)
        return handle

    call_soon_threadsafe = call_soon  # type: ignore[assignment]

    def call_at(  # type: ignore[override]
        self,
        when: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> asyncio.TimerHandle:
        handle = asyncio.TimerHandle(when, callback, args, self, context)
        self.scheduler.add(when, self, handle)
        return handle

    def create_task(  # type: ignore[override]
        self, coro: Coroutine[Any, Any, Any], **options: Any
    ) -> asyncio.Task[Any]:
        task = _Task(coro, self, **options)
        self._tasks[task] = None
        task.add_done_callback(self._tasks.pop)
        if self.is_halted:
            task.cancel()
        return task

    def __del__(self) -> None:
        """There is nothing to close."""


class _Task(asyncio.Task[Any]):
    """A set of these has the same order in every run."""

    def __init__(
        self, coro: Coroutine[Any, Any, Any], loop: Loop, **options: Any
    ) -> None:
        self._serial = next(loop.scheduler.serials)
        super().__init__(coro, loop=loop, **options)

    def __hash__(self) -> int:
        return self._serial
