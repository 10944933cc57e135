"""Text that a lone </think> shows to have been reasoning, after it was saved."""

import json

from chatapp.chat.models import Message
from streaming.deltas import Data, Reasoning, Text


def test_it_leaves_copy_search_the_export_and_the_next_prompt(alice, model):
    page = alice.send("Hi")
    call = model.next_call().say("Pondering")
    alice.showing(page, "Pondering")
    call.say(" more</th", "ink>Hello").finish()
    page = alice.ended(page)

    stored = Message.objects.get(id=page.answer.id).content
    assert stored == [Reasoning("Pondering more"), Text("Hello")]
    assert alice.http.get(f"/messages/{page.answer.id}/source/").text == "Hello"
    export = alice.http.get(f"{page.path}export/").text
    assert ("Hello" in export, "Pondering" in export) == (True, False)
    found = [alice.open(f"/search/?q={q}").html.select(".hit") for q in ("hel", "pon")]
    assert list(map(len, found)) == [1, 0]
    alice.send("Next", page)
    assert model.next_call().turns[1] == ("assistant", "Hello")


def test_only_a_reader_who_saw_it_as_text_is_reset(alice, model):
    page = alice.send("Hi")
    call = model.next_call().say("Pondering")
    as_text = alice.showing(page, "Pondering").answer.cursor
    call.say("</think>Hello")
    as_reasoning = alice.showing(page, "Hello").answer.cursor
    call.say(" there").finish()
    last = alice.ended(page).answer.cursor

    for cursor in range(last):
        with alice.stream(page.answer.id, cursor) as stream:
            envelope = stream.end()
        if cursor == as_text:
            assert envelope["payload"] == {"cause": "part_changed"}
        else:
            assert (envelope["kind"], envelope["sequence"]) == ("end", last)
    assert as_text < as_reasoning < last


def test_only_what_follows_it_must_fit_the_schema(alice, model):
    page = alice.send("Hi", schema=json.dumps({"type": "object"}))
    call = model.next_call().say("Pondering")
    alice.when(page, lambda answer: answer.cursor)
    call.say('</think>{"a": "</think>"}').finish()
    assert alice.ended(page).answer.status == "complete"
    stored = Message.objects.get(id=page.answer.id).content
    assert stored == [Reasoning("Pondering"), Data('{"a": "</think>"}')]
