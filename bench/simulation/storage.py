"""The one SQLite connection, and the faults that strike its statements and commits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar
from unittest.mock import patch

from django.db import DataError, OperationalError, connections

from bench.simulation.faults import Fault
from bench.simulation.world import World

T = TypeVar("T")

_WRITES = ("INSERT", "UPDATE", "DELETE")


class AwayError(OperationalError):
    """An injected failure that is worth repeating."""


class RefusalError(DataError):
    """An injected failure that is not."""


class Client(Protocol):
    """A process, as far as the database knows it."""

    name: str
    cut_off_until: float

    def kill(self, fault: Fault) -> None: ...


@dataclass
class Attempt:
    """One call on a thread. Its fault lies in wait at a statement, or the commit."""

    client: Client
    pool: str
    fault: Fault | None
    sleep_until: Callable[[float], None]
    target: int = 0  # the number of statements that the fault lets pass
    statements: int = 0


class Storage:
    def __init__(self, world: World) -> None:
        self._world = world
        self._connection = connections["default"]
        self._attempt: Attempt  # the one that is running
        self._away_until = self._full_until = 0.0

    @contextmanager
    def installed(self) -> Iterator[None]:
        connection = self._connection
        # Django's Now() is a call of this function.
        connection.connection.create_function("strftime", 2, self._timestamp)
        with (
            connection.execute_wrapper(self._execute),
            patch.object(connection, "_commit", self._commit),
        ):
            yield

    def run(self, attempt: Attempt, work: Callable[[], T]) -> T:
        dice = self._world.dice
        # Most calls have a few statements, and the longest about forty.
        attempt.target = dice.randrange(dice.choice([1, 1, 2, 4, 4, 16, 40]))
        self._attempt = attempt
        return work()

    def _timestamp(self, _format: str, _moment: str) -> str:
        now = datetime.fromtimestamp(self._world.now, UTC)
        return f"{now:%Y-%m-%d %H:%M:%S.%f}"[:-3]

    def _execute(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if not sql.startswith("ROLLBACK"):  # a broken connection rolls back too
            attempt, is_write = self._attempt, sql.startswith(_WRITES)
            if attempt.statements:
                self._let_others_overtake(attempt)
            self._fail_in_a_spell(attempt.client, is_write)
            if attempt.statements >= attempt.target:
                self._strike_statement(attempt, is_write)
                self._fail_in_a_spell(attempt.client, is_write)
            attempt.statements += 1
        return execute(sql, *rest)

    def _let_others_overtake(self, attempt: Attempt) -> None:
        """Not in a transaction, which holds SQLite's one lock."""
        world = self._world
        if not self._connection.in_atomic_block and world.dice.chance(0.2):
            world.counts["pauses_within_calls"] += 1
            attempt.sleep_until(world.now + world.dice.delay(0.02, 0.2))
            self._attempt = attempt

    def _fail_in_a_spell(self, client: Client, is_write: bool) -> None:
        full_until = self._full_until if is_write else 0
        if self._world.now < max(self._away_until, client.cut_off_until, full_until):
            raise AwayError

    def _strike_statement(self, attempt: Attempt, is_write: bool) -> None:
        world, client, fault = self._world, attempt.client, attempt.fault
        match fault:
            case Fault.FAILED_STATEMENT if self._strikes(attempt):
                raise AwayError
            case Fault.REFUSED_STATEMENT if self._strikes(attempt):
                world.note_blow(fault, client.name, attempt.pool)
                raise RefusalError
            case Fault.OUTAGE if self._strikes(attempt):
                self._away_until = world.begin_spell(fault, None)
            case Fault.FULL_DISK if is_write and self._strikes(attempt):
                self._full_until = world.begin_spell(fault, None)
            case Fault.PARTITION if self._strikes(attempt):
                client.cut_off_until = world.begin_spell(fault, client.name)
            case Fault.KILL_IN_CALL if self._strikes(attempt):
                client.kill(fault)

    def _commit(self) -> None:
        world, attempt = self._world, self._attempt
        client, fault = attempt.client, attempt.fault
        if fault is Fault.FAILED_COMMIT and self._strikes(attempt):
            raise AwayError
        self._connection.connection.commit()
        is_unheard = fault in (Fault.LOST_ACKNOWLEDGEMENT, Fault.KILL_AFTER_COMMIT)
        is_lost = is_unheard and self._strikes(attempt)
        world.witness.note_commit(client.name, world.now, is_acknowledged=not is_lost)
        if is_lost:
            if fault is Fault.KILL_AFTER_COMMIT:
                client.kill(fault)
            raise AwayError

    def _strikes(self, attempt: Attempt) -> bool:
        fault, attempt.fault = attempt.fault, None
        if has_struck := self._world.dice.strikes(fault):
            self._world.struck_in[attempt.pool] += 1
        return has_struck
