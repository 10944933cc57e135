"""One episode: an empty database, a storm of faults, and then calm."""

import gc
import logging
import random
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest.mock import patch

from django.db import connection

from bench.simulation.evidence import Evidence
from bench.simulation.faults import Dice
from bench.simulation.loop import Loop
from bench.simulation.model import Model
from bench.simulation.processes import Cluster
from bench.simulation.renderer import Renderer
from bench.simulation.storage import AwayError, RefusalError, Storage
from bench.simulation.users import Person
from bench.simulation.world import World
from chatapp import limits
from chatapp.accounts.models import User

_STORM_SECONDS = 180  # at most
_PATIENCE_SECONDS = 120  # only an episode with a finding waits so long
# Small, so that short answers meet them, and one answer meets many faults.
_LIMITS = {
    "UNSAVED_CHARS": 80,
    "UNSAVED_DELTAS": 4,
    "RECENT_CHUNKS": 3,
    "API_CHUNKS_AT_ONCE": 4,
    "WRITE_RETRY_SECONDS": 0.01,
    "QUEUED_PER_CHAT": 1000,  # but no request is refused for good
}


def play(dice: Dice, users: list[User]) -> World:
    random.seed(dice.random())  # for the product's backoff
    with patch.dict(vars(limits), _LIMITS):
        world = World(dice, connection.connection)
        storage = Storage(world)
        cluster = Cluster(world, storage)
        with (
            patch("time.monotonic", lambda: world.scheduler.now),
            patch("chatapp.live.patch_feed.renderer", Renderer(dice)),
            _crashes_noted(world.evidence),
            _garbage_kept(),
            storage.installed(),
            cluster.installed(),
            Model(world).installed(),
        ):
            _weather(world, cluster, users[: dice.randint(2, len(users))])
    return world


def _weather(world: World, cluster: Cluster, users: list[User]) -> None:
    outside, evidence = Loop(world.scheduler), world.evidence
    outside.create_task(cluster.supervise())
    chats = [outside.create_task(Person(world, cluster, it).chat()) for it in users]

    _run_until(world, lambda: world.dice.is_calm, _STORM_SECONDS)
    world.dice.calm_down()
    _run_until(world, lambda: all(chat.done() for chat in chats), _PATIENCE_SECONDS)
    _run_until(world, lambda: _is_quiet(world), _PATIENCE_SECONDS)

    world.witness.note_the_end()
    evidence.users_waiting = sum(not chat.done() for chat in chats)
    for chat in chats:
        if chat.done() and (error := chat.exception()):
            evidence.crashes.append(_described(error))
    for process in cluster.living:
        runtime = process.runtime
        evidence.places_held[f"answers of {process.name}"] = runtime.admission.taken
        evidence.places_held[f"readers of {process.name}"] = runtime.tails.readers

    outside.halt()
    for process in cluster.living:
        process.exit()
    world.scheduler.run_for(_PATIENCE_SECONDS)


def _is_quiet(world: World) -> bool:
    """For long enough that every process has had a look at the queue."""
    evidence = world.evidence
    ends = [answer.ended_at for answer in evidence.answers.values()]
    ends += [blow.end for blow in evidence.blows]
    return world.now > max(ends, default=0) + 2 * limits.JOB_POLL_SECONDS


def _run_until(world: World, condition: Callable[[], bool], seconds: int) -> None:
    for _ in range(seconds):
        if condition():
            return
        world.scheduler.run_for(1)


@contextmanager
def _garbage_kept() -> Iterator[None]:
    """Finalizers run code, and no seed decides when the collector would call them."""
    gc.disable()
    try:
        yield
    finally:
        gc.collect()
        gc.enable()


@contextmanager
def _crashes_noted(evidence: Evidence) -> Iterator[None]:
    """What the product or asyncio logs with a traceback, unless it was injected."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            error = record.exc_info[1] if record.exc_info else None
            if isinstance(error, ExceptionGroup):
                error = error.split((AwayError, RefusalError))[1]
            if error and not isinstance(error, AwayError | RefusalError):
                evidence.crashes.append(_described(error))

    with patch.object(logging.root, "handlers", [Handler()]):
        yield


def _described(error: BaseException) -> str:
    return "".join(traceback.format_exception(error))
