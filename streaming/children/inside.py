"""The child's side: it runs calls until its server has gone."""

import faulthandler
import gc
import logging
import math
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from streaming import limits
from streaming.children.protocol import Call, Cause, ChildError, Reply, send

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 5  # so that a living server ends its child first

_current = threading.local()  # the `number` of the call that this thread runs
_sending = threading.Lock()
_replies: IO[bytes]  # the pipe to the server


def report(value: object) -> None:
    """From inside a call: pass a value to its `on_report`, ahead of the result."""
    reporter()(value)


def reporter() -> Callable[[object], None]:
    """From inside a call: a `report` that works on any thread, such as a library's."""
    number = _current.number
    return lambda value: _reply(Reply(number, "report", value))


def main(server_pid: int, megabytes: int, niceness: int) -> None:
    global _replies
    calls, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # No library may read a call, or print what would be taken for a reply.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    _confine(server_pid, megabytes, niceness)
    logging.getLogger("streaming").addHandler(_ToServer())
    sys.setswitchinterval(limits.SWITCH_SECONDS)
    gc.set_threshold(limits.YOUNG_OBJECTS)

    # No call runs on this thread, so that it notices the server's end at once.
    in_turn: SimpleQueue[Call] = SimpleQueue()
    threading.Thread(target=_run_in_turn, args=[in_turn]).start()
    try:
        while call := pickle.load(calls):
            if sys.platform != "linux":
                _exit_after(call.lifetime + _GRACE_SECONDS)
            if call.in_background:
                threading.Thread(target=_run, args=[call]).start()
            else:
                in_turn.put(call)
    finally:
        os._exit(0)


def _confine(server_pid: int, megabytes: int, niceness: int) -> None:
    # A terminal or systemd signals the whole group, while the server still has work.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "linux":
        import ctypes
        import resource

        # This works even while a library's C code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != server_pid:  # it went before that took effect
            os._exit(0)
        os.nice(niceness)
        if megabytes:
            with suppress(ValueError):  # the server's own limit is lower
                resource.setrlimit(resource.RLIMIT_DATA, (megabytes * limits.MIB,) * 2)


def _exit_after(seconds: float) -> None:
    """Nothing else would end an orphan that holds the interpreter's lock."""
    if math.isfinite(seconds):
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _run_in_turn(calls: SimpleQueue[Call]) -> None:
    while True:
        _run(calls.get())


def _run(call: Call) -> None:
    _current.number = call.number
    try:
        function, arguments = pickle.loads(call.work)
        _reply(Reply(call.number, "result", function(*arguments)))
    except MemoryError:
        _reply(Reply(call.number, "error", ChildError(Cause.MEMORY)))
    except BaseException as error:  # a Rust panic is not an Exception
        _reply(Reply(call.number, "error", _portable(error)))


def _portable(error: BaseException) -> Exception:
    """An exception that the server can unpickle, with this side's frames as a note."""
    copy: Exception = RuntimeError(type(error).__name__)
    if isinstance(error, Exception):
        with suppress(Exception):
            copy = pickle.loads(pickle.dumps(error))
    copy.add_note("".join(traceback.format_tb(error.__traceback__)))
    return copy


def _reply(reply: Reply) -> None:
    with _sending:
        send(_replies, reply)


class _ToServer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _reply(Reply(0, "log", (record.name, record.levelno, record.getMessage())))
