"""What the run writes down for the checker."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# Only a run that has found something ever waits this long.
PATIENCE = 60


class Finding(NamedTuple):
    rule: str
    detail: str


class BrokenPromiseError(Exception):
    """A finding after which its thread cannot go on."""

    def __init__(self, rule: str, detail: str) -> None:
        self.finding = Finding(rule, detail)


class Sighting(NamedTuple):
    """An answer as a tab showed it after a load or a patch, or a program had it."""

    tab: str
    answer_id: int
    cursor: int  # for a program, which is told of none, it counts characters
    status: str
    reason: str
    text: str
    rest: str = ""  # its calls and its list of sources
    is_markdown: bool = False  # as a program gets it
    is_plain: bool = False  # as a page shows it once its renderers have failed
    waited: tuple[float, float] | None = None  # from and until when, if undisturbed


class Row(NamedTuple):
    """An answer as the database holds it."""

    question: str
    cursor: int
    status: str
    reason: str
    text: str
    began: float = 0
    ended: float = 0
    has_call: bool = False
    sources: tuple[str, ...] = ()


@dataclass
class Call:
    """One request to the model. `wire` has each byte before the socket does."""

    serial: int
    question: str
    process: str = ""
    wire: bytearray = field(default_factory=bytearray)
    said_at: list[float] = field(default_factory=list)  # for each word
    was_cut: bool = False
    was_stalled: bool = False
    fell_silent: bool = False  # for good
    opened_at: float = field(default_factory=time.time)
    closed: threading.Event = field(default_factory=threading.Event)


@dataclass
class Outage:
    """A fault in a process or a service, from its strike until the site works again."""

    kind: str
    process: str = ""  # if it can harm only that one's answers
    began: float = field(default_factory=time.time)
    ended: float = math.inf


class Stop(NamedTuple):
    answer_id: int
    pressed: float
    acknowledged: float


class Failure(NamedTuple):
    """A request that got a 5xx, or whose connection broke."""

    what: str
    began: float
    ended: float
    is_500: bool = False  # a living server's own error


@dataclass
class Evidence:
    """Threads only ever append to these lists. Times are the machine's, in seconds."""

    calls: list[Call] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)  # each Send's or Retry's question
    doubtful: list[str] = field(default_factory=list)  # those that may not have come
    abandoned: list[str] = field(default_factory=list)  # by a program, which stops them
    stops: list[Stop] = field(default_factory=list)
    outages: list[Outage] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    megabytes: list[int] = field(default_factory=list)  # of a process, after a fault
    findings: list[Finding] = field(default_factory=list)
    events: list[tuple[str, str]] = field(default_factory=list)

    def halt_at_a_finding(self) -> None:
        """One is enough, and is easier to study with no more faults on top of it."""
        if self.findings:
            raise CancelledError

    def note(self, heading: str, name: str) -> None:
        self.events.append((heading, name))

    def tally(self, heading: str) -> dict[str, int]:
        names = Counter(name for under, name in self.events if under == heading)
        return dict(sorted(names.items()))

    def patience(self) -> Callable[[], bool]:
        """Says whether any is left. An outage takes none, having a limit of its own."""
        since = time.time()
        return lambda: calm_seconds(self.outages, since, time.time()) < PATIENCE


def calm_seconds(outages: Iterable[Outage], start: float, end: float) -> float:
    """How much of that time had no outage under way."""
    calm = 0.0
    for outage in sorted(outages, key=lambda it: it.began):
        if outage.ended > start and outage.began < end:
            calm += max(0, outage.began - start)
            start = outage.ended
    return calm + max(0, end - start)


def expect(
    condition: Callable[[], T | None],
    rule: str,
    failure: str,
    has_patience: Callable[[], bool] | None = None,
) -> T:
    """Return the condition's first true value. Waiting in vain breaks the rule."""
    has_patience = has_patience or Evidence().patience()
    while not (value := condition()):
        if not has_patience():
            raise BrokenPromiseError(rule, failure)
        time.sleep(0.02)
    return value
