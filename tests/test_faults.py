"""Short fault runs, and proof that each of the checker's rules can fail."""

import json
import subprocess
import sys

import psutil
import pytest

from bench.faults import checker, dom
from bench.faults.evidence import BrokenPromiseError, Call, Evidence, Row, Sighting
from bench.faults.injector import NEED_SERVICES, WEIGHTS, plan
from bench.faults.site import kill_with_no_orphans
from bench.processes import survivors
from tests.support.holdfast import ROOT
from tests.support.services import program
from tests.support.waiting import PATIENCE

# The server starts no child process for a plain chat, so that fault finds no target.
KINDS = WEIGHTS.keys() - {"kill_children"}


def fault_run(*options):
    program("nginx", "nginx")
    command = [sys.executable, "-m", "bench.faults", *map(str, options)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as run:
        try:
            report = json.loads(run.communicate()[0])
        finally:
            run.terminate()  # unlike a kill, this lets it end its own processes
    assert run.returncode == bool(report["findings"])
    return report


@pytest.mark.timeout(400)
def test_two_processes_keep_the_promises_under_every_fault():
    program("initdb", "postgresql")
    program("redis-server", "redis-server")
    report = fault_run("--seed", 1, "--faults", 20)

    assert report["examples"] == {}
    assert report["faults"].keys() >= KINDS
    assert report["reading"]["patch"]


@pytest.mark.timeout(400)
def test_one_process_on_sqlite_keeps_them_too():
    report = fault_run("--seed", 2, "--faults", 14, "--sqlite")

    assert report["examples"] == {}
    assert report["faults"].keys() >= KINDS - NEED_SERVICES
    assert report["reading"]["patch"]


@pytest.mark.timeout(400)
def test_a_server_that_sends_before_it_commits_is_caught():
    # A run ends at its first finding, which nearly always comes with the first fault.
    report = fault_run("--broken", "--sqlite", "--only", "full_disk", "--faults", 50)

    assert report["findings"].keys() & {"shown_before_commit", "shown_is_not_stored"}


def test_the_checker_and_its_witnesses_load_none_of_the_server():
    names = ["checker", "model", "store", "tab", "user"]
    script = (
        f"from bench.faults import {', '.join(names)}; import sys; print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT, text=True
    )

    packages = {name.partition(".")[0] for name in loaded.split()}
    assert "bench" in packages
    assert not packages & {"chatapp", "streaming", "django", "tests"}


def test_a_seed_fixes_the_plan():
    assert plan(1, 50, WEIGHTS) == plan(1, 50, WEIGHTS) != plan(2, 50, WEIGHTS)


def said(*words, finish=True, closed=True):
    choices = [{"delta": {"content": f"{word} "}} for word in words]
    choices += [{"delta": {}, "finish_reason": "stop"}] * finish
    wire = "".join(f"data: {json.dumps({'choices': [c]})}\n\n" for c in choices)
    call = Call(1, "Q", wire=bytearray(wire.encode()))
    if closed:
        call.closed.set()
    return call


def seen(cursor, text, status="streaming", reason="", tab="tab"):
    return Sighting(tab, 1, cursor, status, reason, text)


def stored(text, status="complete", reason=""):
    return Row("Q", 4, status, reason, text)


def broken_rules(rows=None, **changes):
    """Judge a faultless answer, with some of its evidence changed."""
    usual = {
        "calls": [said("a", "b", "c")],
        "sightings": [seen(1, "a"), seen(2, "a b")],
        "requests": ["Q"],
    }
    rows = dict(enumerate([stored("a b c")] if rows is None else rows, 1))
    return {
        finding.rule for finding in checker.check(Evidence(**usual | changes), rows)
    }


def test_a_faultless_answer_breaks_no_rule():
    assert broken_rules() == set()


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("shown_is_not_stored", {"sightings": [seen(3, "a b c d")]}),
        ("shown_is_not_stored", {"sightings": [seen(2, "a a")]}),
        ("shown_is_not_stored", {"sightings": [seen(2, "b a")]}),
        ("shown_is_not_stored", {"rows": [], "requests": []}),
        ("taken_back", {"sightings": [seen(1, "a b"), seen(2, "a")]}),
        ("inexact_resume", {"sightings": [seen(2, "a"), seen(2, "a b", tab="other")]}),
        ("stored_is_not_sent", {"rows": [stored("a b b c")]}),
        ("stored_is_not_sent", {"calls": [said("a", "b"), said("c")]}),
        ("stored_is_not_sent", {"rows": [stored("a b c")] * 2, "requests": ["Q"] * 2}),
        ("cut_short_but_complete", {"rows": [stored("a b")]}),
        ("cut_short_but_complete", {"calls": [said("a", "b", "c", finish=False)]}),
        ("tail_dropped", {"rows": [stored("a b", "interrupted", "upstream_closed")]}),
        ("never_ended", {"rows": [stored("a b", "streaming")]}),
        ("wrong_reason", {"rows": [stored("a b", "interrupted")]}),
        ("wrong_reason", {"rows": [stored("a b", "stopped", "user_cancel")]}),
        ("two_endings", {"sightings": [seen(4, "a b c", "interrupted", "deadline")]}),
        ("needless_ending", {"rows": [stored("a b", "interrupted", "server_error")]}),
        ("not_one_answer_a_request", {"requests": []}),
        ("not_one_answer_a_request", {"requests": ["Q", "Q"]}),
        ("socket_left_open", {"calls": [said("a", "b", "c", closed=False)]}),
    ],
)
def test_each_rule_catches_what_it_is_for(rule, changes):
    assert broken_rules(**changes) == {rule}


def test_a_dead_child_is_no_excuse_for_an_interrupted_answer():
    rows = [stored("a b", "interrupted", "server_lost")]
    events = [("faults", "kill_children")]
    assert broken_rules(rows, events=events) == {"needless_ending"}
    assert broken_rules(rows, events=[*events, ("faults", "kill")]) == set()


def server_with_a_child(*command):
    """A stand-in. The child's input is a pipe that closes when the server dies."""
    script = (
        "import signal, subprocess, sys; "
        "child = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE); "
        "print(child.pid, flush=True); signal.pause()"
    )
    server = subprocess.Popen(
        [sys.executable, "-c", script, *command], stdout=subprocess.PIPE
    )
    with server.stdout:
        return server, psutil.Process(int(server.stdout.readline()))


def test_a_child_that_ends_with_its_server_breaks_no_rule():
    server, child = server_with_a_child("cat")
    kill_with_no_orphans(server)
    assert not survivors([child], 0)


def test_a_child_that_outlives_its_server_is_caught_and_ended():
    server, child = server_with_a_child("sleep", "600")
    with pytest.raises(BrokenPromiseError) as caught:
        kill_with_no_orphans(server, patience=0)
    assert caught.value.finding.rule == "child_outlived_server"
    assert not survivors([child], PATIENCE)


def test_during_an_outage_a_tab_may_lag_but_not_lead():
    rows = {1: Row("Q", 2, "streaming", "", "a b")}
    assert not list(checker.check_outage([seen(1, "a"), seen(2, "a b")], rows))
    for ahead in seen(3, "a b"), seen(2, "a b c"):
        [finding] = checker.check_outage([ahead], rows)
        assert finding.rule == "shown_before_commit"


def test_a_patch_addresses_the_page_as_it_was_before():
    page = dom.parse("<p>a</p><p>b</p><p>c😀</p>")
    page.patch(
        [[[], 0, 1, "<p>x</p><p>y</p>"], [[2, 0], 2, "d"], [[], 3, 0, "<p>z</p>"]]
    )
    assert page.text.split() == ["x", "y", "b", "cd", "z"]


@pytest.mark.parametrize(
    "op", [[[1], 0, "x"], [[0], 0, "x"], [[0, 0], 2, ""], [[], 1, 1, ""]]
)
def test_a_patch_that_does_not_fit_is_refused(op):
    with pytest.raises(ValueError, match=r"node|text|child"):
        dom.parse("<p>a</p>").patch([op])
