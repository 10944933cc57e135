"""One child process, seen from the server. No method blocks."""

import itertools
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, NamedTuple, TypeVar, TypeVarTuple

from streaming.children.protocol import Call, Cause, ChildError, Reply, send

T = TypeVar("T")
Args = TypeVarTuple("Args")

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 0.5  # between looks at the clock
_MAIN = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from streaming.children.inside import main; "
    "main(*map(int, sys.argv[2:]))"
)


@dataclass(frozen=True)
class Bounds:
    seconds: float  # for a call that names none, from when it is submitted
    megabytes: int  # for the process, on Linux. Zero means any
    idle_seconds: float = 60  # with no call, after which it gives its memory back
    niceness: int = 10  # it gives way to the server


class _Pending(NamedTuple):
    future: Future[Any]
    deadline: float
    on_report: Callable[[Any], object] | None


class Child:
    """Its process starts with a call, and again with the next one after any end.

    Functions go by name, so they must be importable with no Django set up.
    """

    def __init__(self, name: str, bounds: Bounds) -> None:
        self._name = name
        self._bounds = bounds
        self._process: _Process | None = None
        self._lock = threading.Lock()

    def submit(
        self,
        function: Callable[[*Args], T],
        *arguments: *Args,
        seconds: float | None = None,
        in_background: bool = False,
        on_report: Callable[[Any], object] | None = None,
    ) -> Future[T]:
        """Calls run in turn, except that each in the background has its own thread.

        One that outlasts its `seconds` ends the process, and so fails the others too.
        """
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        work = pickle.dumps((function, arguments))
        allowed = self._bounds.seconds if seconds is None else seconds
        pending = _Pending(future, time.monotonic() + allowed, on_report)
        with self._lock:
            while not (
                self._process and self._process.take(work, in_background, pending)
            ):
                self._process = _Process(self._name, self._bounds)
        return future


class _Process:
    """One life of a child. Every call that it takes gets a result or an error."""

    def __init__(self, name: str, bounds: Bounds) -> None:
        self._name = name
        self._bounds = bounds
        self._numbers = itertools.count(1)
        self._pending: dict[int, _Pending] = {}
        self._unsent: SimpleQueue[Call | None] = SimpleQueue()
        self._idle_since = time.monotonic()
        self._has_ended = threading.Event()
        self._lock = threading.Lock()

    def take(self, work: bytes, in_background: bool, pending: _Pending) -> bool:
        """False means that it has ended."""
        with self._lock:
            if self._has_ended.is_set():
                return False
            number = next(self._numbers)
            self._pending[number] = pending
            self._unsent.put(Call(number, work, in_background, self._lifetime()))
        if number == 1:
            try:
                self._on_a_thread(self._supervise)
            except RuntimeError:  # the system allows no more threads, for now
                self._fail_pending(None)
        return True

    def _lifetime(self) -> float:
        last_deadline = max(pending.deadline for pending in self._pending.values())
        return last_deadline - time.monotonic() + self._bounds.idle_seconds

    def _supervise(self) -> None:
        """Linux kills the child when this thread ends, as it does with the server."""
        status = None
        try:
            with self._spawn() as process:
                self._on_a_thread(self._send_calls, process.stdin)
                listener = self._on_a_thread(self._read_replies, process.stdout)
                while not self._has_ended.wait(_WATCH_SECONDS):
                    self._end_if_due()
                process.kill()
                status = process.wait()
                listener.join()
        except OSError as error:
            self._log("a child process failed", error=type(error).__name__)
        finally:
            self._fail_pending(status)

    def _spawn(self) -> subprocess.Popen[bytes]:
        root, bounds = Path(__file__).parents[2], self._bounds
        arguments = [root, os.getpid(), bounds.megabytes, bounds.niceness]
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _MAIN, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a library may quote a user's words
        )

    def _send_calls(self, pipe: IO[bytes]) -> None:
        with suppress(OSError, ValueError):  # it has died, and the pipe is closed
            while call := self._unsent.get():
                send(pipe, call)

    def _read_replies(self, pipe: IO[bytes]) -> None:
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._deliver(pickle.load(pipe))
        finally:
            if not self._has_ended.is_set():
                self._log("a child process died")
            self._has_ended.set()

    def _deliver(self, reply: Reply) -> None:
        if reply.kind == "log":
            name, level, message = reply.value
            logging.getLogger(name).log(level, "%s", message)
        elif reply.kind == "report":
            self._pass_on(reply)
        else:
            with self._lock:
                future = self._pending.pop(reply.number).future
                self._idle_since = time.monotonic()
            if reply.kind == "result":
                future.set_result(reply.value)
            else:
                future.set_exception(reply.value)

    def _pass_on(self, report: Reply) -> None:
        pending = self._pending.get(report.number)  # a thread may outlast its call
        if pending and pending.on_report:
            try:
                pending.on_report(report.value)
            except Exception:
                logger.exception("a child's report could not be handled")

    def _end_if_due(self) -> None:
        with self._lock:
            retires_at = self._idle_since + self._bounds.idle_seconds
            deadlines = [pending.deadline for pending in self._pending.values()]
            if time.monotonic() >= min(deadlines, default=retires_at):
                self._has_ended.set()
                if deadlines:
                    self._log("a child process ran out of time")

    def _fail_pending(self, status: int | None) -> None:
        with self._lock:
            self._has_ended.set()
            self._unsent.put(None)
        for future, deadline, _ in self._pending.values():
            cause = Cause.TIME if time.monotonic() >= deadline else Cause.DEATH
            future.set_exception(ChildError(cause, status))

    def _on_a_thread(self, work: Callable[..., None], *args: Any) -> threading.Thread:
        thread = threading.Thread(target=work, args=args, name=self._name, daemon=True)
        thread.start()
        return thread

    def _log(self, message: str, **facts: str) -> None:
        logger.warning(message, extra={"child": self._name, **facts})
