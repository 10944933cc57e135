"""Short fault runs, and proof that each of the checker's rules can fail."""

import json
import subprocess
import sys

import psutil
import pytest

from bench.faults import checker, dom
from bench.faults.evidence import (
    BrokenPromiseError,
    Call,
    Evidence,
    Failure,
    Outage,
    Row,
    Sighting,
    Stop,
    calm_seconds,
)
from bench.faults.injector import NEED_SERVICES, WEIGHTS, plan
from bench.faults.site import kill_with_no_orphans
from bench.processes import survivors
from tests.support.holdfast import ROOT
from tests.support.services import program
from tests.support.waiting import PATIENCE

KINDS = WEIGHTS.keys()


def fault_run(*options):
    program("nginx", "nginx")
    command = [sys.executable, "-m", "bench.faults", "--busy", *map(str, options)]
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
    assert report["reading"].keys() >= {"patch", "API event"}


@pytest.mark.timeout(400)
def test_one_process_on_sqlite_keeps_them_too():
    report = fault_run("--seed", 2, "--faults", 14, "--sqlite")

    assert report["examples"] == {}
    assert report["faults"].keys() >= KINDS - NEED_SERVICES
    assert report["reading"].keys() >= {"patch", "API event"}


@pytest.mark.timeout(400)
def test_a_server_that_sends_before_it_commits_is_caught():
    # A run ends at its first finding, which nearly always comes with the first fault.
    report = fault_run("--broken", "--sqlite", "--only", "full_disk", "--faults", 50)

    assert report["findings"].keys() & {"shown_before_commit", "shown_is_not_stored"}


def test_the_checker_and_its_witnesses_load_none_of_the_server():
    names = ["checker", "model", "program", "store", "tab", "user"]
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


def said(*words, finish=True, closed=True, **facts):
    choices = [{"delta": {"content": f"{word} "}} for word in words]
    choices += [{"delta": {}, "finish_reason": "stop"}] * finish
    wire = "".join(f"data: {json.dumps({'choices': [c]})}\n\n" for c in choices)
    facts = {"opened_at": 100, "said_at": [100] * len(words), **facts}
    call = Call(1, "Q", "one", bytearray(wire.encode()), **facts)
    if closed:
        call.closed.set()
    return call


def seen(cursor, text, status="streaming", reason="", tab="tab", **facts):
    return Sighting(tab, 1, cursor, status, reason, text, **facts)


def stored(text, status="complete", reason="", **facts):
    return Row("Q", 4, status, reason, text and f"{text} ", 100, 110, **facts)


def cut(text, reason):
    return {"rows": [stored(text, "interrupted", reason)]}


def broken_rules(rows=None, is_timed=True, **changes):
    """Judge a faultless answer, with some of its evidence changed."""
    usual = {
        "calls": [said("a", "b", "c")],
        "sightings": [seen(1, "a"), seen(2, "a b")],
        "requests": ["Q"],
    }
    rows = dict(enumerate([stored("a b c")] if rows is None else rows, 1))
    findings = checker.check(Evidence(**usual | changes), rows, is_timed=is_timed)
    return {finding.rule for finding in findings}


def test_a_faultless_answer_breaks_no_rule():
    assert broken_rules() == set()


UNSEEN = {"sightings": []}
CUT_CALL = {"calls": [said("a", "b", "c", finish=False, was_cut=True)]}
SILENCE = {"finish": False, "was_stalled": True, "fell_silent": True}
SILENT_CALL = {"calls": [said("a", "b", "c", **SILENCE)]}
FAILED = {"failures": [Failure("500", 104, 105, is_500=True)]}
PLAIN = {"sightings": [seen(2, "a b"), seen(2, "*a b", tab="other", is_plain=True)]}
LATE = {"sightings": [seen(1, "a", waited=(100, 109))]}


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("shown_is_not_stored", {"sightings": [seen(3, "a b c d")]}),
        ("shown_is_not_stored", {"sightings": [seen(2, "a a")]}),
        ("shown_is_not_stored", {"sightings": [seen(2, "b a")]}),
        ("shown_is_not_stored", {"sightings": [seen(2, "a *b", is_markdown=True)]}),
        ("shown_is_not_stored", {"rows": [], "requests": [], "calls": []}),
        ("taken_back", {"sightings": [seen(1, "a b"), seen(2, "a")]}),
        ("inexact_resume", {"sightings": [seen(2, "a"), seen(2, "a b", tab="other")]}),
        ("inexact_resume", {"sightings": [seen(2, "a"), seen(2, "a", rest="Page 1")]}),
        ("stored_is_not_sent", {"rows": [stored("a b b c")]}),
        ("stored_is_not_sent", {"rows": [stored("a b c", sources=("x",))]}),
        ("stored_is_not_sent", {"calls": [said("a", "b")]}),
        ("stored_is_not_sent", {"rows": [stored("a b c")] * 2, "requests": ["Q"] * 2}),
        ("cut_short_but_complete", {"rows": [stored("a b")]}),
        ("cut_short_but_complete", {"calls": [said("a", "b", "c", finish=False)]}),
        ("tail_dropped", cut("a b", "upstream_closed") | CUT_CALL),
        ("tail_dropped", cut("a b", "deadline") | SILENT_CALL),
        ("tail_dropped", cut("", "upstream_closed") | CUT_CALL | UNSEEN),
        (
            "whole_but_incomplete",
            cut("a b c", "upstream_closed")
            | {"calls": [said("a", "b", "c", was_cut=True)]},
        ),
        ("several_calls_spoke", {"calls": [said("x"), said("a", "b", "c")]}),
        ("never_ended", {"rows": [stored("a b", "streaming")]}),
        ("wrong_reason", {"rows": [stored("a b", "interrupted")]}),
        ("wrong_reason", {"rows": [stored("a b", "stopped", "user_cancel")]}),
        ("two_endings", {"sightings": [seen(4, "a b c", "interrupted", "deadline")]}),
        ("two_endings", {"sightings": [seen(4, "a b ", "complete", is_markdown=True)]}),
        *(
            ("needless_ending", cut("a b", reason))
            for reason in (
                "server_error",
                "server_lost",
                "deadline",
                "storage_error",
                "length",
            )
        ),
        (
            "needless_ending",
            cut("a b", "upstream_closed") | {"calls": [said("a", "b", finish=False)]},
        ),
        ("needless_plain_text", PLAIN),
        ("stop_ignored", {"stops": [Stop(1, 104, 105)]}),
        ("needless_failure", FAILED),
        ("too_much_memory", {"megabytes": [150, 401]}),
        ("needless_failure", FAILED | {"outages": [Outage("kill", "one", 101, 108)]}),
        ("long_stall", LATE),
        ("long_stall", LATE | {"outages": [Outage("kill", "two", 101, 108)]}),
        ("long_stall", LATE | {"outages": [Outage("kill_children", "", 101, 108)]}),
        ("long_stall", LATE | {"outages": [Outage("restart_redis", "", 101, 108)]}),
        ("not_one_answer_a_request", {"requests": []}),
        ("not_one_answer_a_request", {"requests": ["Q", "Q"]}),
        ("not_one_answer_a_request", {"rows": [stored("a b c", has_call=True)]}),
        ("socket_left_open", {"calls": [said("a", "b", "c", closed=False)]}),
    ],
)
def test_each_rule_catches_what_it_is_for(rule, changes):
    assert broken_rules(**changes) == {rule}


@pytest.mark.parametrize(
    ("outage", "excuses"),
    [
        (Outage("kill", "one", 105, 106), True),
        (Outage("kill", "two", 105, 106), False),
        (Outage("kill", "one", 80, 90), False),
        (Outage("kill", "one", 111, 112), False),
        (Outage("kill_children", "", 105, 106), False),
    ],
)
def test_a_fault_excuses_an_ending_only_at_its_time_and_place(outage, excuses):
    found = broken_rules(**cut("a b", "server_lost"), outages=[outage])
    assert found == (set() if excuses else {"needless_ending"})


def test_an_outage_excuses_a_failure_and_a_stall_but_never_a_bug():
    during = {"outages": [Outage("full_disk", "", 101, 108)]}
    assert broken_rules(**FAILED, **LATE, **during) == set()
    assert broken_rules(**cut("a b", "server_error"), **during) == {"needless_ending"}


def test_a_kill_excuses_a_broken_connection_and_its_own_answers_stall():
    broken = {"failures": [Failure("ReadError", 104, 105)]}
    kill = Outage("kill", "one", 101, 108)
    assert broken_rules(**broken, **LATE, outages=[kill]) == set()


def test_only_a_freeze_lets_a_deadline_cost_words():
    assert broken_rules(**cut("a b c", "deadline"), **SILENT_CALL) == set()
    frozen = {"outages": [Outage("freeze", "", 101, 108)]}
    assert broken_rules(**cut("a b", "deadline"), **SILENT_CALL, **frozen) == set()


def test_killed_children_excuse_plain_text():
    assert broken_rules(**PLAIN, outages=[Outage("kill_children", "", 105)]) == set()


def test_a_busy_machine_excuses_only_what_slowness_can_cause():
    assert broken_rules(**cut("a b", "deadline"), **LATE, is_timed=False) == set()
    assert broken_rules(**FAILED, is_timed=False) == {"needless_failure"}


def test_a_slow_restart_takes_none_of_a_tabs_patience():
    outages = [Outage("kill", "one", 10, 95), Outage("full_disk", "", 20, 30)]
    assert calm_seconds(outages, 0, 100) == 15
    assert calm_seconds([Outage("kill", "one", 10)], 20, 1000) == 0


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
