"""A thread pool whose threads are greenlets, which switch only when the dice say so."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import Context
from typing import Any

from greenlet import getcurrent, greenlet

from bench.simulation.faults import AT_A_CALL, Fault
from bench.simulation.loop import Loop
from bench.simulation.storage import Attempt, AwayError, Client, Storage
from bench.simulation.world import World

# More failures in a row would be an outage, which may explain an ending. These may not.
_FAILURES_IN_A_ROW = 6


class Threads:
    """It stands in for the executor of one `Database`, whose own code is the real."""

    def __init__(
        self,
        world: World,
        storage: Storage,
        client: Client,
        loop: Loop,
        count: int,
        name: str,
    ) -> None:
        self._world, self._dice, self._storage = world, world.dice, storage
        self._client, self._loop = client, loop
        self._free, self._name = count, name
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._failures = 0

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._waiting.append((work, future))
        if self._free:
            self._free -= 1
            self._resume_at(self._soon(), greenlet(self._serve))
        return future

    def shutdown(self, **_: bool) -> None:
        """Its process is about to end, and that ends every call."""

    def _serve(self) -> None:
        while self._waiting:
            work, future = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._call(work))
                    self._failures = 0
                except Exception as error:
                    future.set_exception(error)
                    self._failures += 1
        self._free += 1

    def _call(self, work: Callable[[], Any]) -> Any:
        fault = None if self._is_spared() else self._dice.draw(AT_A_CALL)
        if fault is Fault.HUNG_CALL and self._dice.chance(0.5):
            self._hang()
            fault = None
        attempt = Attempt(self._client, self._name, fault, self._sleep_until)
        try:
            return self._storage.run(attempt, work)
        finally:
            if fault is Fault.HUNG_CALL:
                self._hang()
            self._sleep_until(self._soon())
            if self._loop.is_halted:  # a dead process gives no reply
                raise AwayError

    def _is_spared(self) -> bool:
        if self._failures >= _FAILURES_IN_A_ROW:
            return True
        match self._name:
            case "jobs" | "chores":  # they find no work, so a fault would prove nothing
                return True
            case "views":  # or few answers would start
                return self._dice.chance(0.75)
            case "rounds":  # in lulls, since a sweeper waits a lease after any failure
                lull = 2 * self._world.evidence.lease_seconds
                return self._world.now % (2 * lull) < lull
        return False

    def _hang(self) -> None:
        world, fault = self._world, Fault.HUNG_CALL
        if not self._loop.is_halted and self._dice.strikes(fault):
            world.struck_in[self._name] += 1
            self._sleep_until(world.begin_spell(fault, self._client.name, self._name))

    def _soon(self) -> float:
        return self._world.now + self._dice.delay(0.001, 0.005, 0.03)

    def _sleep_until(self, when: float) -> None:
        thread = getcurrent()
        self._resume_at(when, thread)
        thread.parent.switch()

    def _resume_at(self, when: float, thread: greenlet) -> None:
        def resume() -> None:
            asyncio._set_running_loop(None)  # a thread has none
            thread.switch()

        self._loop.call_at(when, resume, context=Context())
