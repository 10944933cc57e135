"""The child's side: it runs calls until its server has gone."""

import gc
import logging
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue

from streaming import limits
from streaming.children.protocol import Call, Cause, ChildError, Reply, send

_PR_SET_PDEATHSIG = 1

_current = threading.local()  # the `number` of the call that this thread runs
_sending = threading.Lock()


def report(value: object) -> None:
    """From inside a call: pass a value to its `on_report`, ahead of the result."""
    _reply(Reply(_current.number, "report", value))


def main(megabytes: int, niceness: int) -> None:
    global _replies
    calls, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not be taken for a reply
    _confine(megabytes, niceness)
    logging.getLogger("streaming").addHandler(_ToServer())
    sys.setswitchinterval(limits.SWITCH_SECONDS)
    gc.set_threshold(limits.YOUNG_OBJECTS)

    # No call runs on this thread, so that it notices the server's end at once.
    in_turn: SimpleQueue[Call] = SimpleQueue()
    threading.Thread(target=_run_in_turn, args=[in_turn]).start()
    try:
        while call := pickle.load(calls):
            if call.in_background:
                threading.Thread(target=_run, args=[call]).start()
            else:
                in_turn.put(call)
    finally:
        os._exit(0)


def _confine(megabytes: int, niceness: int) -> None:
    # A terminal or systemd signals the whole group, while the server still has work.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "linux":
        import ctypes
        import resource

        # This works even while a library's C code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.nice(niceness)
        if megabytes:
            with suppress(ValueError):  # the server's own limit is lower
                resource.setrlimit(resource.RLIMIT_DATA, (megabytes * limits.MIB,) * 2)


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
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = None
    if not isinstance(copy, Exception):
        copy = RuntimeError(type(error).__name__)
    copy.add_note("".join(traceback.format_tb(error.__traceback__)))
    return copy


def _reply(reply: Reply) -> None:
    with _sending:
        send(_replies, reply)


class _ToServer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _reply(Reply(0, "log", (record.name, record.levelno, record.getMessage())))
