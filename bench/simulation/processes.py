"""Serving processes, each a real `Runtime` on its own loop, which die and restart."""

import asyncio
import itertools
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar
from unittest.mock import patch

from django.dispatch import Signal

from bench.simulation.faults import AT_A_STEP, Fault
from bench.simulation.hints import Layer
from bench.simulation.loop import Loop
from bench.simulation.model import asking_for
from bench.simulation.storage import Storage
from bench.simulation.threads import Threads
from bench.simulation.world import World
from chatapp.chat.ending import answer_ended
from chatapp.live.admission import Order
from chatapp.live.outbox import Outbox
from chatapp.live.runner import Runner
from chatapp.live.runtime import Runtime

T = TypeVar("T")

_VIEW_THREADS = 20
_LONGEST_RESTART = 2  # seconds


class Process:
    def __init__(
        self, name: str, world: World, storage: Storage, layer: Layer | None
    ) -> None:
        self.name = name
        self.cut_off_until = 0.0
        self.loop = Loop(world.scheduler)
        self.answer_ended = Signal()  # the real one would reach every process
        self.answering: dict[int, asyncio.Task[Any]] = {}
        self._world = world
        self._readers: list[asyncio.Task[None]] = []
        self._is_leaving = False

        threads = partial(Threads, world, storage, self, self.loop)
        self._views = threads(_VIEW_THREADS, "views")
        with (
            patch("chatapp.live.database.ThreadPoolExecutor", threads),
            patch("chatapp.live.runtime.get_channel_layer", lambda: layer),
        ):
            self.runtime = Runtime()
        self.loop.call_soon(self._start)

    @property
    def is_alive(self) -> bool:
        return not self.loop.is_halted

    async def request(self, view: Callable[[], T]) -> T:
        """Run it on one of this process's threads, for a caller outside."""
        result: T = await asyncio.wrap_future(self._views.submit(view))
        return result

    async def stream(self, reader: Coroutine[Any, Any, None]) -> None:
        """Run it on this process's loop, for a caller outside, until either ends."""
        task, closed = self.loop.create_task(reader), Future[None]()
        closed.set_running_or_notify_cancel()
        self._readers.append(task)
        task.add_done_callback(self._readers.remove)
        task.add_done_callback(lambda _: closed.set_result(None))
        await asyncio.wrap_future(closed)
        if not task.cancelled():
            task.result()

    def kill(self, fault: Fault) -> None:
        self._world.note_blow(fault, self.name)
        self.exit()

    def exit(self) -> None:
        """Its tasks unwind, to free their memory, but can no longer reach anything."""
        self.cut_off_until = float("inf")
        self.loop.halt()

    def _start(self) -> None:
        with patch("chatapp.live.runtime.answer_ended", self.answer_ended):
            self.runtime.start()
        self.loop.after_step = self._tempt_fate

    def _tempt_fate(self) -> None:
        world, dice = self._world, self._world.dice
        if not (self.is_alive and (fault := dice.draw(AT_A_STEP))):
            return
        answering = [id_ for id_, task in self.answering.items() if _is_running(task)]
        readers = [task for task in self._readers if _is_running(task)]
        is_busy = self.runtime.admission.taken > 0
        match fault:
            case Fault.KILL if is_busy and dice.strikes(fault):
                self.kill(fault)
            case Fault.FREEZE if is_busy and dice.strikes(fault):
                self.loop.frozen_until = world.begin_spell(fault, self.name)
            case Fault.SHUTDOWN if (
                is_busy and not self._is_leaving and dice.strikes(fault)
            ):
                self._is_leaving = True
                world.note_blow(fault, self.name)
                self.loop.create_task(self._shut_down())
            case Fault.CANCEL_ANSWER if answering and dice.strikes(fault):
                answer_id = dice.choice(answering)
                world.note_blow(fault, self.name, answer_id=answer_id)
                self.answering.pop(answer_id).cancel()
            case Fault.CANCEL_READER if readers and dice.strikes(fault):
                dice.choice(readers).cancel()

    async def _shut_down(self) -> None:
        await self.runtime.shut_down()
        self.loop.call_soon(self.exit)


class Cluster:
    """One process or two on one database, and a supervisor that restarts them."""

    def __init__(self, world: World, storage: Storage) -> None:
        self.processes: list[Process] = []
        self._world, self._storage = world, storage
        self._size = world.dice.choice([1, 2, 2])
        is_hinted = self._size > 1 and world.dice.chance(0.5)
        self._layer = Layer(world) if is_hinted else None
        self._serials = itertools.count(1)

    @contextmanager
    def installed(self) -> Iterator[None]:
        answer_ended.connect(self._pass_on_ending)
        try:
            with patch("chatapp.live.runtime.Runner", self._make_runner):
                yield
        finally:
            answer_ended.disconnect(self._pass_on_ending)

    @property
    def living(self) -> list[Process]:
        return [process for process in self.processes if process.is_alive]

    async def supervise(self) -> None:
        while True:
            while len(self.living) < self._size:
                name = f"process {next(self._serials)}"
                process = Process(name, self._world, self._storage, self._layer)
                self.processes.append(process)
            await asyncio.sleep(self._world.dice.uniform(0, _LONGEST_RESTART))

    async def any_process(self) -> Process:
        while not (living := self.living):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        return self._world.dice.choice(living)

    @property
    def _current(self) -> Process:
        loop = self._world.scheduler.current
        return next(it for it in reversed(self.processes) if it.loop is loop)

    def _pass_on_ending(self, signal: Signal, **facts: Any) -> None:
        self._current.answer_ended.send(**facts)

    def _make_runner(self, order: Order, outbox: Outbox, *rest: Any) -> Runner:
        asking_for.set(outbox.answer_id)
        runner = Runner(order, outbox, *rest)
        self._current.answering[outbox.answer_id] = runner._answering
        return runner


def _is_running(task: asyncio.Task[Any]) -> bool:
    return not (task.done() or task.cancelling())
