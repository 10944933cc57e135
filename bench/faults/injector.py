"""The faults. Each strikes a service at work, and then waits for it to work again."""

import random
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

import psutil

from bench.faults import checker, store
from bench.faults.evidence import Evidence, Outage, expect
from bench.faults.model import Model, Speech
from bench.faults.site import LEASE_SECONDS, Process, Site
from bench.faults.traps import Trap, Traps
from bench.processes import ProcessTree, kill_each

# Each names a method of Injector. Those that take seconds are the rarer ones.
WEIGHTS = {
    "kill": 6,
    "kill_children": 6,
    "freeze": 4,
    "restart_postgres": 4,
    "restart_redis": 3,
    "full_disk": 4,
    "flood": 1,
    "cut_model": 24,
    "stall_model": 15,
    "cut_reader": 24,
    "stall_reader": 15,
}
NEED_SERVICES = {"restart_postgres", "restart_redis"}

_OLD_CALL_SECONDS = 5  # longer than an answer takes


def plan(seed: int, count: int, kinds: Collection[str]) -> list[str]:
    """Each kind once, so that a short run has them all, and the rest by weight."""
    rng, each = random.Random(seed), sorted(kinds)
    faults = each + rng.choices(each, [WEIGHTS[k] for k in each], k=count - len(each))
    rng.shuffle(faults)
    return faults[:count]


class Injector:
    def __init__(
        self, site: Site, model: Model, readers: Traps, evidence: Evidence
    ) -> None:
        self._site = site
        self._model = model
        self._readers = readers
        self._evidence = evidence
        self._audited = 0
        # Faults in different lanes overlap. With SQLite the process is the storage.
        self._process_lane = threading.Lock()
        self._storage_lane = self._process_lane if site.sqlite else threading.Lock()
        self._redis_lane = threading.Lock()

    def kill(self, rng: random.Random) -> None:
        with self._turn(self._process_lane, rng):
            self._await_old_sockets()
            process = self._busy_process(rng)
            with self._outage("kill", process.name):
                process.restart()
                process.wait_until_up()

    def kill_children(self, rng: random.Random) -> None:
        def find() -> list[psutil.Process]:
            return ProcessTree(self._busy_process(rng).process.pid).children()

        with self._turn(self._process_lane, rng):
            children = expect(find, "no_recovery", "no process has a child")
            with self._outage("kill_children"):
                kill_each(rng.sample(children, rng.choice([1, len(children)])))

    def freeze(self, rng: random.Random) -> None:
        with self._turn(self._process_lane, rng):
            process = self._busy_process(rng)
            # It may hold a lock that the other process needs.
            with self._outage("freeze"), process.frozen():
                time.sleep(LEASE_SECONDS * rng.uniform(1.1, 2.2))

    def restart_postgres(self, rng: random.Random) -> None:
        postgres = self._site.postgres
        with self._turn(self._storage_lane, rng), self._outage("restart_postgres"):
            rng.choice([postgres.stop, postgres.crash])()
            time.sleep(rng.uniform(0, LEASE_SECONDS))
            try:
                with postgres.in_private() as url:
                    self._audit(url)
            finally:
                postgres.start()

    def restart_redis(self, rng: random.Random) -> None:
        redis = self._site.redis
        with self._turn(self._redis_lane, rng), self._outage("restart_redis"):
            redis.stop()
            time.sleep(rng.uniform(0, 2))
            redis.start()
            expect(
                lambda: redis.listeners() == len(self._site.processes),
                "no_recovery",
                "a process no longer listens to Redis",
            )

    def full_disk(self, rng: random.Random) -> None:
        with (
            self._turn(self._storage_lane, rng),
            self._outage("full_disk"),
            self._writes_failing(rng),
        ):
            time.sleep(LEASE_SECONDS * rng.uniform(0.2, 2))
            self._audit(self._site.database_url)

    def flood(self, rng: random.Random) -> None:
        """The disk stays full until the server hangs up on a model that never stops."""
        flooded = False
        while not flooded:  # the answer may be cut, or end, before the flood begins
            with self._turn(self._storage_lane, rng):
                speech = self._speech(rng)
                with self._outage("flood"), self._writes_failing(rng):
                    speech.flood.set()
                    failure = f"call {speech.call.serial} is read with the disk full"
                    expect(speech.call.closed.is_set, "unbounded_buffer", failure)
                    self._audit(self._site.database_url)
                flooded = speech.flooded

    def cut_model(self, rng: random.Random) -> None:
        self._model.traps.spring(_trap(rng, 0, "close", "close", "reset"))

    def stall_model(self, rng: random.Random) -> None:
        self._model.traps.spring(_trap(rng, 1.5, "resume", "wait"))

    def cut_reader(self, rng: random.Random) -> None:
        self._readers.spring(_trap(rng, 0, "close"))

    def stall_reader(self, rng: random.Random) -> None:
        self._readers.spring(_trap(rng, 2, "resume", "close"))

    @contextmanager
    def _turn(self, lane: threading.Lock, rng: random.Random) -> Iterator[None]:
        with lane:
            self._evidence.halt_at_a_finding()
            time.sleep(rng.uniform(0, 0.5))
            self._speech(rng)
            yield

    @contextmanager
    def _outage(self, kind: str, process: str = "") -> Iterator[None]:
        outage = Outage(kind, process)
        self._evidence.outages.append(outage)
        try:
            yield
            self._await_recovery()
        finally:
            outage.ended = time.time()

    def _speech(self, rng: random.Random) -> Speech:
        speaking = expect(self._model.speaking.copy, "no_recovery", "nobody is asking")
        return rng.choice(list(speaking))

    def _busy_process(self, rng: random.Random) -> Process:
        name = self._speech(rng).call.process
        return next(p for p in self._site.processes if p.name == name)

    def _await_recovery(self) -> None:
        """Until somebody is shown words of an answer that has yet to be asked for."""
        sightings = self._evidence.sightings
        start, newest = len(sightings), max((s.answer_id for s in sightings), default=0)
        expect(
            lambda: any(s.answer_id > newest and s.text for s in sightings[start:]),
            "no_recovery",
            "no new answer is shown",
        )

    def _await_old_sockets(self) -> None:
        """A kill closes every socket, and so would hide a leak."""
        cutoff = time.time() - _OLD_CALL_SECONDS
        for call in [c for c in self._evidence.calls if c.opened_at < cutoff]:
            expect(call.closed.is_set, "socket_left_open", f"call {call.serial}")

    def _writes_failing(self, rng: random.Random) -> AbstractContextManager[None]:
        if self._site.sqlite:
            return self._site.processes[0].unable_to_write()
        return self._site.postgres.unable_to_write(at_commit=rng.random() < 0.5)

    def _audit(self, database_url: str) -> None:
        sightings = self._evidence.sightings[self._audited :]
        self._audited += len(sightings)
        first_id = min((seen.answer_id for seen in sightings), default=0)
        rows = store.read_answers(database_url, first_id)
        self._evidence.findings += checker.check_outage(sightings, rows)


def _trap(rng: random.Random, longest_stall: float, *endings: str) -> Trap:
    # Any byte, but most often near the headers or the finish.
    position = min(rng.betavariate(0.6, 0.6), 0.9999)
    stall = rng.uniform(0, longest_stall)
    return Trap(position, rng.random() < 0.3, stall, rng.choice(endings))
