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
    stall_seconds: float  # how long the socket carries nothing
    then: str  # "resume", "close", "reset" or "wait" (for the other end to give up)
    sprung: threading.Event = field(default_factory=threading.Event)


class Traps:
    def __init__(self) -> None:
        self._armed: queue.SimpleQueue[Trap] = queue.SimpleQueue()

    def spring(self, trap: Trap) -> None:
        self._armed.put(trap)
        expect(trap.sprung.is_set, "no_recovery", "no stream came by for a fault")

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
                trap.position *= 0.7
                self._armed.put(trap)
