"""Work in child processes: bounded, shared fairly, and gone with the server."""

import logging
import math
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import Future

import psutil
import pytest

from streaming.children import turns
from streaming.children.child import Bounds, Child
from streaming.children.inside import report
from streaming.children.pool import Pool
from streaming.children.protocol import Cause, ChildError
from tests.support.holdfast import ROOT
from tests.support.processes import is_gone
from tests.support.waiting import PATIENCE, until

BOUNDS = Bounds(seconds=PATIENCE, megabytes=200, idle_seconds=5)
ENDLESS = (re.match, "(a+)+$", "a" * 60 + "b")  # it never lets go of the GIL


def cause_of(future):
    with pytest.raises(ChildError) as caught:
        future.result()
    return caught.value.cause


def test_results_reports_errors_and_logs_come_back(caplog):
    child, reports = Child("test", BOUNDS), []
    child.submit(print, "noise").result()
    child.submit(report, "half", on_report=reports.append).result()
    child.submit(logging.getLogger("streaming.x").error, "trouble").result()
    with pytest.raises(ValueError, match=r"(?s)math domain error.*in _run"):
        child.submit(math.sqrt, -1).result()
    assert (reports, caplog.messages) == (["half"], ["trouble"])


@pytest.mark.parametrize(
    ("call", "seconds", "cause"),
    [
        (ENDLESS, 2, Cause.TIME),
        ((bytearray, 300 * 2**20), PATIENCE, Cause.MEMORY),
        ((os.abort,), PATIENCE, Cause.DEATH),
    ],
)
def test_a_call_past_its_bounds_fails_alone(call, seconds, cause):
    pool = Pool("test", Bounds(seconds, megabytes=200), processes=1)
    failing, following = pool.submit("a", *call), pool.submit("b", abs, -1)
    assert (cause_of(failing), following.result()) == (cause, 1)


def test_a_call_may_have_less_time_than_its_child_allows():
    child = Child("test", Bounds(math.inf, megabytes=200))
    assert cause_of(child.submit(*ENDLESS, seconds=0.1)) is Cause.TIME


def test_a_call_may_have_more_time_than_its_child_allows():
    child = Child("test", Bounds(0.01, megabytes=200))
    assert child.submit(time.sleep, 1, seconds=PATIENCE).result() is None


def test_a_call_whose_process_is_killed_is_made_again(tmp_path):
    once = f"""import os, pathlib
mark = pathlib.Path({str(tmp_path / "mark")!r})
if not mark.exists():
    mark.touch()
    os.kill(os.getpid(), 9)"""
    assert Pool("test", BOUNDS).submit("a", exec, once, {}).result() is None


def test_a_call_in_the_background_holds_up_no_other():
    child = Child("test", BOUNDS)
    slow = child.submit(time.sleep, 2 * PATIENCE, in_background=True)
    pid = child.submit(os.getpid).result()
    assert not slow.done()
    os.kill(pid, signal.SIGKILL)
    assert cause_of(slow) is Cause.DEATH
    assert child.submit(os.getpid).result() != pid


def test_an_idle_child_retires():
    pid = Child("test", Bounds(PATIENCE, 0, idle_seconds=0)).submit(os.getpid).result()
    until(lambda: not psutil.pid_exists(pid))


def test_owners_take_turns_and_one_gets_one_worker(monkeypatch):
    monkeypatch.setattr(turns, "WAITING_PER_OWNER", 2)
    queue, running = turns.Turns(2), {}

    def submit(name):
        return queue.submit(name[0], lambda: running.setdefault(name, Future()))

    outcomes = {name: submit(name) for name in ("a1", "a2", "a3", "a4", "b1", "c1")}
    assert (list(running), cause_of(outcomes["a4"])) == (["a1", "b1"], Cause.QUEUE)
    outcomes["a2"].cancel()
    running["a1"].set_result("first")
    running["b1"].set_result(None)
    assert (list(running)[2:], outcomes["a1"].result()) == (["c1", "a3"], "first")


def test_a_busy_child_dies_with_a_server_that_is_killed():
    program = f"""import os, re
from streaming.children.child import Bounds, Child
child = Child("test", Bounds(3600, 0))
print(child.submit(os.getpid).result(), flush=True)
child.submit(re.match, *{ENDLESS[1:]}).result()"""
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=ROOT, stdout=subprocess.PIPE
    ) as server:
        child = psutil.Process(int(server.stdout.readline()))
        spent = child.cpu_times().user
        until(lambda: child.cpu_times().user > spent + 0.1)
        server.kill()
    until(lambda: is_gone(child.pid))


def test_a_listener_that_fails_costs_no_call(caplog):
    child = Child("test", BOUNDS)
    assert child.submit(report, -1, on_report=math.sqrt).result() is None
    assert caplog.messages == ["a child's report could not be handled"]


def test_a_library_that_asks_for_input_gets_none_of_the_calls():
    with pytest.raises(EOFError):
        Child("test", BOUNDS).submit(input).result()


def test_a_death_comes_with_its_exit_status():
    assert Child("test", BOUNDS).submit(os._exit, 7).exception().status == 7
