"""A few children that run functions for whoever asks."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar, TypeVarTuple

from streaming.children.child import Bounds, Child
from streaming.children.protocol import Cause, ChildError
from streaming.children.turns import Turns, copy_outcome

T = TypeVar("T")
Args = TypeVarTuple("Args")


class Pool:
    """Each call has a process to itself. With two, one owner can hold up no other."""

    def __init__(self, name: str, bounds: Bounds, processes: int = 2) -> None:
        self._turns = Turns(processes)
        self._free = [Child(name, bounds) for _ in range(processes)]  # the warmest last

    def submit(
        self, owner: Hashable, function: Callable[[*Args], T], *arguments: *Args
    ) -> Future[T]:
        """A call whose process dies is made once more, so it must be safe to repeat."""
        return self._turns.submit(owner, partial(self._start, function, arguments))

    def _start(
        self, function: Callable[[*Args], T], arguments: tuple[*Args]
    ) -> Future[T]:
        child, outcome = self._free.pop(), Future[T]()

        def retry_after_death(attempt: Future[T]) -> None:
            error = attempt.exception()
            if isinstance(error, ChildError) and error.cause is Cause.DEATH:
                child.submit(function, *arguments).add_done_callback(finish)
            else:
                finish(attempt)

        def finish(attempt: Future[T]) -> None:
            self._free.append(child)
            copy_outcome(attempt, outcome)

        try:
            child.submit(function, *arguments).add_done_callback(retry_after_death)
        except Exception:  # the call cannot be pickled
            self._free.append(child)
            raise
        return outcome
