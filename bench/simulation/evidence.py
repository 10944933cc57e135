"""What an episode writes down for the checker. Times are virtual."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bench.simulation.faults import Fault


class Finding(NamedTuple):
    rule: str
    detail: str


class State(NamedTuple):
    """An answer, as a reader shows it or as the database holds it."""

    cursor: int
    text: str
    status: str = "streaming"
    reason: str = ""

    @property
    def has_ended(self) -> bool:
        return self.status != "streaming"


class Sighting(NamedTuple):
    answer_id: int
    shown: State
    stored: State  # at that moment


@dataclass
class Answer:
    """A row, from the commit that made it."""

    id: int
    process: str
    request_key: str
    round_after: int | None  # the answer whose tool calls it runs
    began_at: float
    is_orphan: bool = False  # its request's commit was never acknowledged
    ended_at: float = float("inf")
    first_ending: State | None = None
    final: State = State(0, "")  # noqa: RUF009


@dataclass
class Call:
    """One request to the model."""

    answer_id: int
    said: str = ""
    has_finished: bool = False
    fault: Fault | None = None
    closed_at: float = float("inf")


class Blow(NamedTuple):
    """A fault that may explain an ending."""

    fault: Fault
    process: str | None  # None for all of them
    start: float
    end: float
    pool: str = ""  # of threads, if it struck one's call
    answer_id: int | None = None  # if it struck only one


class Stop(NamedTuple):
    answer_id: int
    pressed_at: float
    confirmed_at: float


@dataclass
class Evidence:
    lease_seconds: float
    unsaved_chars: int  # that an answer may hold
    answers: dict[int, Answer] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    blows: list[Blow] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)  # the key of each accepted one
    tool_runs: list[int] = field(default_factory=list)  # by the answer that asked
    crashes: list[str] = field(default_factory=list)

    # Once all has come to rest.
    queued: dict[str, int] = field(default_factory=dict)  # keys, and what they await
    tool_states: dict[int, str] = field(default_factory=dict)
    places_held: dict[str, int] = field(default_factory=dict)
    users_waiting: int = 0
