"""What the page does when something between it and the server spoils the stream."""

import json
import time

import pytest
from playwright.sync_api import expect

from streaming.limits import BROWSER


class Meddler:
    """Holds each request for the stream of an answer that so far says "Hello"."""

    def __init__(self, tab, call):
        self.tab, self.call = tab, call
        call.say("Hello ")
        tab.shows("Hello")
        self.id = tab.answer.get_attribute("data-id")
        self.cursor = tab.cursor
        self._held, self.reasons = [], []
        tab.page.route("**/stream/*", lambda route: self._held.append(route))
        tab.page.on("console", self._note_reason)
        tab.set_hidden(True)
        tab.set_hidden(False)

    def envelope(self, **changes):
        parts = [{"index": 0, "kind": "text", "ops": [[[0, 0], 0, " forged"]]}]
        fields = {
            "protocolVersion": 1,
            "streamId": self.id,
            "after": self.cursor,
            "sequence": self.cursor + 1,
            "kind": "patch",
            "payload": {"parts": parts},
        }
        return f"data: {json.dumps(fields | changes)}\n\n".encode()

    def ops(self, *ops):
        parts = [{"index": 0, "kind": "text", "ops": ops}]
        return self.envelope(payload={"parts": parts})

    def facts(self, facts):
        part = {"index": 0, "kind": "text", "ops": [APPEND], "facts": facts}
        return self.envelope(payload={"parts": [part]})

    def reply(self, body):
        self.next_request()
        self._held.pop().fulfill(body=body, content_type="text/event-stream")

    def next_request(self):
        self.tab.until(lambda: self._held)
        return self._held[-1].request.url

    def stand_aside(self):
        self.next_request()
        self._held.pop().continue_()

    def _note_reason(self, message):
        if "stream failed" in message.text:
            self.reasons.append(message.args[1].json_value()["reason"])


@pytest.fixture
def meddler(tab, model):
    tab.send("Hi")
    return Meddler(tab, model.next_call())


def nested(depth):
    return {"parts": [], "extra": json.loads("[" * depth + "]" * depth)}


APPEND = [[0, 0], 0, " forged"]
# A record that is only ignored ends in `connection_lost`, since the body then ends.
BAD = {
    "a flood": (lambda m: b"x" * (BROWSER["carryBytes"] + 1), "oversized_record"),
    "invalid UTF-8": (lambda m: m.envelope().replace(b"fo", b"\xff"), "invalid_utf8"),
    "a truncated tail": (lambda m: m.envelope()[:-1], "truncated_record"),
    "bad JSON": (lambda m: m.envelope().replace(b"}", b""), "schema_rejected"),
    "no object": (lambda m: b"data: null\n\n", "schema_rejected"),
    "an unknown kind": (lambda m: m.envelope(kind="toString"), "schema_rejected"),
    "a huge number": (lambda m: m.envelope(sequence=10**30), "schema_rejected"),
    "no status": (lambda m: m.envelope(kind="end"), "schema_rejected"),
    "too deep": (lambda m: m.envelope(payload=nested(9)), "schema_rejected"),
    "too many": (lambda m: m.ops(*[APPEND] * 10_001), "schema_rejected"),
    "too long": (lambda m: m.ops([[0, 0], 0, "x" * 600_000]), "schema_rejected"),
    "half fits": (lambda m: m.ops(APPEND, [[7, 7], 0, "x"]), "schema_rejected"),
    "no such slot": (lambda m: m.facts({"name": "x"}), "schema_rejected"),
    "a gap": (lambda m: m.envelope(after=5, sequence=6), "sequence_gap"),
    "an overlap": (lambda m: m.envelope(after=0), "sequence_gap"),
    "a duplicate": (lambda m: m.envelope(after=0, sequence=1), "connection_lost"),
    "another stream": (lambda m: m.envelope(streamId="other"), "connection_lost"),
}


def test_no_bad_record_changes_the_page_and_it_resumes_from_its_cursor(tab, meddler):
    before = tab.snapshot()
    for number, (name, (body, reason)) in enumerate(BAD.items()):
        meddler.reply(body(meddler))
        tab.until(lambda number=number: len(meddler.reasons) > number)
        assert meddler.reasons[number] == reason, name
        assert meddler.next_request().endswith(f"cursor={meddler.cursor}"), name
        assert tab.snapshot() == before, name
        # A good record, so that the next case waits for no long backoff.
        meddler.reply(meddler.envelope(kind="poll", payload={"delayMs": 0}))
    meddler.stand_aside()
    meddler.call.say("there").finish()
    tab.shows("Hello there")


def test_a_good_record_applies_once_and_none_applies_after_a_bad_one(tab, meddler):
    later = meddler.envelope(after=meddler.cursor + 1, sequence=meddler.cursor + 2)
    meddler.reply(meddler.envelope() * 2 + b"data: {\n\n" + later)
    assert meddler.next_request().endswith(f"cursor={meddler.cursor + 1}")
    tab.shows("Hello forged")


def test_repeated_failure_becomes_a_visible_message(tab, meddler):
    for _ in range(BROWSER["failures"]):
        meddler.reply(b"data: {\n\n")
    expect(tab.answer).to_contain_text("cannot be read")
    meddler.stand_aside()
    meddler.call.say("there ")
    expect(tab.answer).not_to_contain_text("cannot be read")


def test_another_protocol_version_reloads_once_and_keeps_the_draft(tab, meddler):
    tab.box.fill("My draft")
    with tab.page.expect_navigation():
        meddler.reply(meddler.envelope(protocolVersion=2))
    meddler.reply(meddler.envelope(protocolVersion=2))
    expect(tab.answer).to_contain_text("cannot be read")
    expect(tab.box).to_have_value("My draft")
    tab.shows("Hello")


def test_resets_in_a_row_are_spaced_out(tab, meddler):
    reset = meddler.envelope(kind="reset", sequence=meddler.cursor, payload={})
    for _ in range(3):
        meddler.reply(reset)
    meddler.next_request()
    started = time.monotonic()
    meddler.reply(reset)
    meddler.next_request()
    assert time.monotonic() - started >= BROWSER["backoffMs"] / 1000 * 2**3 * 0.75
