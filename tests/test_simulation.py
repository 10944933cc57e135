"""A short simulation, and proof that each of its checker's rules can fail."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from typing import Any, NamedTuple

import pytest

from bench.simulation import checker
from bench.simulation.evidence import (
    Answer,
    Blow,
    Call,
    Evidence,
    Sighting,
    State,
    Stop,
)
from bench.simulation.faults import Dice, Fault
from tests.support.holdfast import ROOT


class Run(NamedTuple):
    report: dict[str, Any]
    episodes: list[str]  # a line for each, with its digest
    status: int


@pytest.fixture
def simulate(sqlite_template):
    def run(*options, hash_seed=0):
        command = [sys.executable, "-m", "bench.simulation"]
        done = subprocess.run(
            [*command, "--template", sqlite_template, *map(str, options)],
            cwd=ROOT,
            env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},
            capture_output=True,
            text=True,
        )
        assert done.stdout, done.stderr
        return Run(json.loads(done.stdout), done.stderr.splitlines(), done.returncode)

    return run


def test_a_short_seed_keeps_the_promises_and_an_episode_can_be_replayed(simulate):
    report, episodes, status = simulate("--faults", 600)
    assert (report["examples"], status) == ({}, 0)
    assert sum(report["faults"].values()) >= 600
    assert report["faults"].keys() >= {"failed_commit", "lost_acknowledgement"}
    assert report["endings"]["complete"]
    assert report["counts"]["resumes"]

    replay = simulate("--episode", 2, "--faults", 1, hash_seed=1)
    assert replay.episodes == [episodes[1]]


def test_planted_bugs_are_caught(simulate):
    rules = {
        "publish_before_commit": "shown_before_commit",
        "repeat_doubles_text": "stored_is_not_said",
        "reseal_after_failure": "stored_is_not_said",
        "forget_requests": "not_one_answer_a_request",
    }
    # A run ends at its first finding, which nearly always comes in the first episode.
    reports, _, status = simulate("--faults", 3000, "--plant", *rules)
    assert status == 1
    for bug, rule in rules.items():
        assert rule in reports[bug]["findings"], bug


def test_a_fault_counts_only_once_it_has_struck():
    dice = Dice("seed", faults=1)
    fault = dice.draw({Fault.FAILED_COMMIT: 1})
    assert (fault, dice.struck) == (Fault.FAILED_COMMIT, {})
    assert [dice.strikes(it) for it in (None, fault, fault)] == [False, True, False]
    assert dice.struck == {fault: 1}


WHOLE = State(3, "a b ", "complete")
SAID = Call(1, "a b ", has_finished=True, closed_at=10)


def cut(reason, text="a b "):
    status = "stopped" if reason == "user_cancel" else "interrupted"
    return State(3, text, status, reason)


def seen(shown, stored=WHOLE):
    return {"sightings": [Sighting(1, shown, stored)]}


def struck(fault, process="ours", pool="", start=1, end=9):
    return {"blows": [Blow(fault, process, start, end, pool)]}


def broken_rules(final=WHOLE, first_ending=None, **changes):
    """Judge a faultless answer of ten seconds, with some of its evidence changed."""
    answer = Answer(1, "ours", "key", None, began_at=0, ended_at=10, final=final)
    answer.first_ending = first_ending or final
    usual = {"answers": {1: answer}, "calls": [SAID], "requests": ["key"]}
    evidence = Evidence(lease_seconds=4, unsaved_chars=80, **usual | changes)
    return {finding.rule for finding in checker.check(evidence)}


@pytest.mark.parametrize(
    "changes",
    [
        seen(State(1, "a ")),
        {"final": cut("user_cancel", "a "), "stops": [Stop(1, 9, 11)]},
        {"final": cut("server_lost", "a "), **struck(Fault.KILL)},
        {"final": cut("server_lost"), **struck(Fault.HUNG_CALL, pool="leases")},
    ],
)
def test_what_the_promises_allow_breaks_no_rule(changes):
    assert broken_rules(**changes) == set()


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("shown_before_commit", seen(State(2, "a b "), stored=State(1, "a "))),
        ("shown_is_not_stored", seen(State(1, "x "), stored=State(1, "x "))),
        ("inexact_resume", seen(State(2, "a "), stored=State(2, "a b "))),
        ("stored_is_not_said", {"final": State(3, "a a b ", "complete")}),
        ("several_calls_spoke", {"calls": [SAID, SAID]}),
        ("cut_short_but_complete", {"final": State(2, "a ", "complete")}),
        ("cut_short_but_complete", {"calls": [replace(SAID, has_finished=False)]}),
        ("tail_dropped", {"final": cut("deadline", "a "), **struck(Fault.FREEZE)}),
        ("never_ended", {"final": State(1, "a ")}),
        ("two_endings", {"first_ending": cut("deadline")}),
        ("stop_ignored", {"stops": [Stop(1, 2, 3)]}),
        ("unexplained_ending", {"final": cut("user_cancel")}),
        ("unexplained_ending", {"final": cut("upstream_closed")}),
        ("upstream_left_open", {"calls": [replace(SAID, closed_at=15)]}),
        ("not_one_answer_a_request", {"requests": []}),
        ("not_one_answer_a_request", {"requests": ["key", "lost"]}),
        ("left_in_the_queue", {"requests": ["key", "next"], "queued": {"next": 1}}),
        ("tool_call_misrecorded", {"tool_runs": [1, 1], "tool_states": {1: "done"}}),
        ("place_not_given_back", {"places_held": {"answers": 1}}),
        ("no_recovery", {"users_waiting": 1}),
        ("crash", {"crashes": ["Traceback"]}),
    ],
)
def test_each_rule_catches_what_it_is_for(rule, changes):
    assert broken_rules(**changes) == {rule}


@pytest.mark.parametrize(
    "fault",
    [
        struck(Fault.KILL, process="another"),
        struck(Fault.KILL, start=11, end=11),
        struck(Fault.OUTAGE, process=None),
        struck(Fault.FREEZE, start=1, end=1.5),
        struck(Fault.HUNG_CALL, pool="reads"),
    ],
)
def test_only_a_fault_that_could_have_cost_the_lease_explains_its_loss(fault):
    assert broken_rules(cut("server_lost"), **fault) == {"unexplained_ending"}
