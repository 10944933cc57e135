"""What a server and its child say to each other, as pickles."""

import pickle
from enum import StrEnum
from typing import IO, Any, Literal, NamedTuple


class Cause(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    DEATH = "death"  # it crashed or was killed, perhaps for another call's sake
    QUEUE = "queue"  # its owner has too many calls waiting


class ChildError(Exception):
    """A call gave no result. An exception of the function's own is raised as it is."""

    def __init__(self, cause: Cause, status: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.status = status  # that the process ended with, if it did


class Call(NamedTuple):
    number: int
    work: bytes  # a function and its arguments, so that a failed import fails one call
    in_background: bool
    lifetime: float  # seconds in which the server ends the child, unless it calls again


class Reply(NamedTuple):
    number: int
    kind: Literal["result", "error", "report", "log"]
    value: Any


def send(pipe: IO[bytes], message: Call | Reply) -> None:
    pipe.write(pickle.dumps(message))  # whole, so that a failure writes nothing
    pipe.flush()
