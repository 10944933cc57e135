"""Retries, refusals and deadlines, over a real socket."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from streaming import limits
from streaming.deltas import Text, fold
from streaming.generation import Generation
from streaming.prompt import Prompt
from streaming.providers import errors
from streaming.providers.anthropic import Anthropic
from streaming.providers.openai import OpenAI
from streaming.talk import Turn
from tests.support.services import free_port
from tests.support.waiting import PATIENCE

KEY = "sk-very-secret"


@pytest.fixture
def ask(model, monkeypatch):
    """Starts a generation, and returns the way to wait for its parts and outcome."""
    monkeypatch.setattr(limits, "BACKOFF_SECONDS", 0.001)
    threads = ThreadPoolExecutor()

    def start(kind=OpenAI, url=model.url, turns=(("user", "Hi"),), **tuning):
        content = []
        generation = Generation(
            kind(url, KEY, connect_seconds=PATIENCE),
            Prompt("alpha", [Turn(*turns[-1])], [Turn(*turn) for turn in turns[:-1]]),
            limits.Tuning(**tuning),
            content.append,
        )
        running = threads.submit(asyncio.run, generation.run())

        def result():
            outcome = running.result(PATIENCE)
            return fold(content), outcome

        return result

    yield start
    threads.shutdown(wait=False)


def test_each_protocol_gets_its_own_request(ask, model):
    for kind, path, header, value in [
        (OpenAI, "/chat/completions", "Authorization", f"Bearer {KEY}"),
        (Anthropic, "/v1/messages", "x-api-key", KEY),
    ]:
        result, call = ask(kind), model.next_call()
        call.say("Hello").finish()
        assert (call.path, call.headers[header]) == (path, value)
        assert (call.body["model"], call.turns) == ("alpha", [("user", "Hi")])
        parts, outcome = result()
        assert (parts, outcome.reason) == ([Text("Hello")], None)


def test_blank_turns_are_left_out_and_neighbours_merged(ask, model):
    ask(turns=[("user", "a"), ("assistant", " \n"), ("user", "b")])
    call = model.next_call()
    call.finish()
    assert call.turns == [("user", "a\n\nb")]


@pytest.mark.parametrize(
    "fail",
    [
        lambda call: call.refuse(429),
        lambda call: call.refuse(503),
        lambda call: call.drop(),
        lambda call: call.data(choices=[{"delta": {"role": "assistant"}}]).close(),
        lambda call: call.data(error={"type": "overloaded_error"}).close(),
    ],
)
def test_a_failure_before_the_first_delta_is_retried(ask, model, fail):
    result = ask()
    fail(model.next_call())
    model.next_call().say("Hello").finish()
    parts, outcome = result()
    assert (parts, outcome.reason) == ([Text("Hello")], None)


def test_nothing_is_retried_after_the_first_delta(ask, model):
    result = ask()
    model.next_call().say("Hel").drop()
    parts, outcome = result()
    assert (parts, outcome.reason, len(model.calls)) == (
        [Text("Hel")],
        "upstream_closed",
        1,
    )


def test_retries_run_out(ask, model):
    result = ask()
    for _ in range(limits.ATTEMPTS):
        model.next_call().refuse(429)
    assert result()[1].reason == "rate_limited"
    assert len(model.calls) == limits.ATTEMPTS


def test_it_waits_as_long_as_it_is_told_to(ask, model):
    ask()
    first = model.next_call()
    refused_at = time.monotonic()
    first.refuse(429, headers={"Retry-After": "1"})
    model.next_call().say("Yes").finish()
    assert time.monotonic() - refused_at >= 1


def test_retry_after_in_every_form():
    def wait(headers):
        return errors.refusal(429, headers, "").retry_after

    assert wait({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert (
        1000
        < wait({"retry-after": formatdate(time.time() + 3600, usegmt=True)})
        <= 3600
    )
    assert wait({"retry-after": "soon"}) == wait({"retry-after": "nan"}) == 0


@pytest.mark.parametrize(
    ("status", "error", "headers", "reason"),
    [
        (429, {"type": "insufficient_quota"}, {}, "quota_exhausted"),
        (
            429,
            {"details": {"error_code": "enforced_spend_limit_reached"}},
            {},
            "quota_exhausted",
        ),
        (402, {}, {}, "quota_exhausted"),
        (429, {}, {"Retry-After": "3600"}, "rate_limited"),
        (500, {}, {"x-should-retry": "false"}, "upstream_error"),
        (400, {"message": "prompt is too long: 9 > 8"}, {}, "context_overflow"),
        (405, {"message": "bad"}, {}, "upstream_error"),
        (200, {"message": "not a stream"}, {}, "upstream_error"),
        (401, {"message": f"Wrong key {KEY}"}, {}, "key_refused"),
        (404, {}, {}, "model_unavailable"),
    ],
)
def test_a_lasting_refusal_is_not_retried(ask, model, status, error, headers, reason):
    result = ask()
    model.next_call().refuse(status, json.dumps({"error": error}), headers)
    outcome = result()[1]
    assert (outcome.reason, len(model.calls)) == (reason, 1)
    assert KEY not in outcome.detail


def test_a_server_that_is_not_there(ask):
    outcome = ask(url=f"http://127.0.0.1:{free_port()}")()[1]
    assert outcome.reason == "upstream_unreachable"


@pytest.mark.parametrize(
    ("setting", "keep_going", "detail"),
    [
        (
            "first_token_seconds",
            lambda call: call.raw(b": alive\n\n"),
            "first-token deadline",
        ),
        ("idle_seconds", lambda call: call.raw(b": alive\n\n"), "idle deadline"),
        ("total_seconds", lambda call: call.say("x"), "total deadline"),
    ],
)
def test_each_deadline_closes_the_socket(ask, model, setting, keep_going, detail):
    result, call = ask(**{setting: 1}), model.next_call()
    if setting == "idle_seconds":
        call.say("x")
    while not call.hung_up(wait=0.05):
        keep_going(call)
    outcome = result()[1]
    assert (outcome.reason, outcome.detail, len(model.calls)) == ("deadline", detail, 1)


def test_the_idle_deadline_does_not_cover_the_first_token(ask, model):
    result, call = ask(idle_seconds=0.1), model.next_call()
    assert not call.hung_up(wait=0.5)
    call.data(choices=[{"delta": {"content": "Hi"}, "finish_reason": "stop"}]).close()
    assert result()[1].reason is None


def test_a_finished_answer_is_complete_even_if_the_socket_stays_open(
    ask, model, monkeypatch
):
    monkeypatch.setattr(limits, "TRAILER_SECONDS", 0.05)
    result, call = ask(), model.next_call()
    call.say("Hello").data(choices=[{"finish_reason": "stop"}])
    assert result()[1].reason is None
    assert call.hung_up()
