"""Faults that lie in wait for a socket, and count only once they have struck."""

import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bench.faults.evidence import expect


@dataclass
class Trap:
    position: float  # from 0 to 1, along the response's bytes
    between_records: bool  # there a model's cut looks most like a clean end
    stall_seconds: float  # how long the socket carries nothing
    then: str  # "resume", "close", "reset" or "wait" (for the other end to give up)
    sprung: threading.Event = field(default_factory=threading.Event)


class Traps:
    def __init__(self) -> None:
        self._armed: queue.SimpleQueue[Trap] = queue.SimpleQueue()

    def spring(self, trap: Trap) -> None:
        self._armed.put(trap)
        while not trap.sprung.is_set():
            _await_a_try(trap)

    @contextmanager
    def take(self) -> Iterator[Trap | None]:
        """If the socket ends too soon, the trap waits at an earlier byte of another."""
        try:
            trap = self._armed.get_nowait()
        except queue.Empty:
            trap = None
        try:
            yield trap
        finally:
            if trap and not trap.sprung.is_set():
                trap.position *= 0.6
                self._armed.put(trap)


def _await_a_try(trap: Trap) -> None:
    """A busy machine sends fewer bytes and so needs more tries, which is no failure."""
    position = trap.position
    expect(
        lambda: trap.sprung.is_set() or trap.position != position,
        "no_recovery",
        "no stream came by for a fault",
    )
