"""What the run writes down for the checker."""

import threading
import time
from collections import Counter
from collections.abc import Callable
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
    """An answer as one tab showed it, after a page load or a patch."""

    tab: str
    answer_id: int
    cursor: int
    status: str
    reason: str
    text: str


class Row(NamedTuple):
    """An answer as the database holds it."""

    question: str
    cursor: int
    status: str
    reason: str
    text: str


@dataclass
class Call:
    """One request to the model. `wire` has each byte before the socket does."""

    serial: int
    question: str
    process: str = ""
    wire: bytearray = field(default_factory=bytearray)
    was_reset: bool = False  # so its last bytes may never have been read
    opened_at: float = field(default_factory=time.monotonic)
    closed: threading.Event = field(default_factory=threading.Event)


@dataclass
class Evidence:
    """Threads only ever append to these lists."""

    calls: list[Call] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)  # each Send's or Retry's question
    stops: list[int] = field(default_factory=list)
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


def expect(condition: Callable[[], T | None], rule: str, failure: str) -> T:
    """Return the condition's first true value. Waiting in vain breaks the rule."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise BrokenPromiseError(rule, failure)
        time.sleep(0.02)
    return value
