"""Responses, through OpenAI's SDK."""

import openai
import pytest

from chatapp import limits
from chatapp.api.models import ApiRequest
from chatapp.chat.models import Conversation
from chatapp.spending.models import UsageRecord
from tests.support.api import (
    RESPONSES_TOOLS,
    answers,
    ended_answer,
    key_for,
    read_until,
    refusal,
    responding,
    saved,
    sdk_for,
)
from tests.support.databases import on_both_databases, on_postgres
from tests.support.waiting import until


def text_in(events):
    return "".join(e.delta for e in events if e.type == "response.output_text.delta")


def as_dicts(events):
    return [event.to_dict() for event in events]


def in_background(sdk, **request):
    stream = responding(sdk, stream=True, background=True, **request)()
    created = next(stream)
    return stream, created.response.id, [created]


@on_both_databases
def test_every_replay_has_the_same_events(strict_sdk, model, monkeypatch):
    monkeypatch.setattr(limits, "API_CHUNKS_AT_ONCE", 2)
    sdk = strict_sdk
    stream, id_, events = in_background(sdk, tools=RESPONSES_TOOLS)
    call = model.next_call().think("Hm.").say("One")
    events += read_until(stream, "One")
    call.say(" two").use("weather", '{"city":').use("weather", "{}", 1)
    events += read_until(stream, "id1")
    call.use("", '"Oslo"}').finish()
    events += stream

    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert [event.type.removeprefix("response.") for event in events[:9]] == [
        *(
            "created",
            "in_progress",
            "output_item.added",
            "reasoning_summary_part.added",
        ),
        *("reasoning_summary_text.delta", "reasoning_summary_text.done"),
        *("reasoning_summary_part.done", "output_item.done", "output_item.added"),
    ]
    final = events[-1].response
    thought, _, first, second = final.output
    assert (final.status, final.output_text) == ("completed", "One two")
    assert (thought.summary[0].text, final.usage.total_tokens) == ("Hm.", 10)
    assert (first.arguments, second.call_id) == ('{"city":"Oslo"}', "id1")
    done = [event.item for event in events if event.type == "response.output_item.done"]
    assert as_dicts(done) == as_dicts(final.output)

    assert sdk.responses.retrieve(id_).to_dict() == final.to_dict()
    for after in range(len(events)):
        rest = sdk.responses.retrieve(id_, stream=True, starting_after=after)
        assert as_dicts(rest) == as_dicts(events[after + 1 :])
    with sdk.responses.stream(response_id=id_, starting_after=10) as rest:
        assert [it.sequence_number for it in rest] == list(range(11, len(events)))
        assert rest.get_final_response().output_text == "One two"


@pytest.mark.settings(CHAT_LEASE_SECONDS=1)
@pytest.mark.process
def test_the_sdk_resumes_across_a_kill(server, sdk, model):
    stream, id_, events = in_background(sdk)
    call = model.next_call().say("Shown.")
    events += read_until(stream, "Shown.")
    call.say(" Saved.")
    saved("Shown. Saved.")
    server.kill()
    with pytest.raises(openai.APIConnectionError):
        list(stream)
    server.start()

    last = events[-1].sequence_number
    for resume in (
        lambda: sdk.responses.retrieve(id_, stream=True, starting_after=last),
        lambda: sdk.responses.stream(response_id=id_, starting_after=last),
    ):
        rest = []
        with resume() as again, pytest.raises(openai.APIError) as raised:
            rest.extend(again)
        assert text_in(events + rest) == "Shown. Saved."
        assert raised.value.code == "server_lost"
    whole = sdk.responses.retrieve(id_)
    assert (whole.status, whole.output_text) == ("failed", "Shown. Saved.")
    assert len(model.calls) == 1


@on_postgres
def test_it_goes_on_whole_when_the_process_that_it_is_read_through_dies(
    serve, key, model
):
    running, reading = serve(), serve()
    first, second = sdk_for(running.url, key), sdk_for(reading.url, key)
    id_ = responding(first, background=True)().id
    call = model.next_call().say("One")
    events = read_until(second.responses.retrieve(id_, stream=True), "One")
    reading.kill()
    call.say(" two")
    reading.start()
    last = events[-1].sequence_number
    with second.responses.stream(response_id=id_, starting_after=last) as rest:
        events += read_until(rest, " two")
        call.say(" three").finish()
        events += rest
        assert rest.get_final_response().output_text == "One two three"
    assert text_in(events) == "One two three"
    assert [event.sequence_number for event in events] == list(range(len(events)))


@on_postgres
def test_a_process_that_shuts_down_sends_its_readers_elsewhere(serve, key, model):
    running, reading = serve(), serve()
    id_ = responding(sdk_for(running.url, key), background=True)().id
    model.next_call().say("One")
    stream = sdk_for(reading.url, key).responses.retrieve(id_, stream=True)
    read_until(stream, "One")
    reading.terminate()
    assert refusal(lambda: list(stream)).code == "server_leaving"
    assert answers().get().is_streaming


def test_a_background_answer_is_polled_and_cancelled(sdk, model):
    begun = responding(sdk, background=True, metadata={"job": "7"})()
    assert (begun.status, begun.output) == ("in_progress", [])
    call = model.next_call().say("So far")
    until(lambda: sdk.responses.retrieve(begun.id).output_text == "So far")
    stream = sdk.responses.retrieve(begun.id, stream=True)
    for _ in range(2):
        cancelled = sdk.responses.cancel(begun.id)
        assert (cancelled.status, cancelled.output_text) == ("cancelled", "So far")
    assert begun._request_id == cancelled._request_id == answers().get().reference
    assert (cancelled.output[0].status, cancelled.metadata) == (
        "incomplete",
        {"job": "7"},
    )
    assert call.hung_up()
    assert refusal(lambda: list(stream)).code == "cancelled"


def test_only_a_background_answer_outlives_its_stream(sdk, model):
    stream, *_ = in_background(sdk)
    call = model.next_call()
    stream.close()
    call.say("Whole").finish()
    assert ended_answer().status == "complete"

    reply = responding(sdk, stream=True)
    call = model.next_call().say("Half")
    reply().close()
    assert call.hung_up()
    assert ended_answer().status == "stopped"


def test_a_cut_answer_fails_and_finishes_no_call(api, sdk, model):
    id_ = responding(sdk, background=True, tools=RESPONSES_TOOLS)().id
    model.next_call().use("weather", '{"city": "O').close()
    lines = api.get(f"/responses/{id_}?stream=true").text.splitlines()
    names = [line.removeprefix("event: ") for line in lines if line.startswith("event")]
    assert names[-3:] == [
        "response.function_call_arguments.delta",
        "error",
        "response.failed",
    ]
    assert sdk.responses.retrieve(id_).error.code == "upstream_closed"


@pytest.mark.parametrize(("ending", "arguments"), [(None, "{}"), ("length", "")])
def test_only_a_whole_call_with_no_arguments_gets_an_empty_object(
    sdk, model, ending, arguments
):
    stream, id_, events = in_background(sdk, tools=RESPONSES_TOOLS)
    model.next_call().use("weather", "").finish(ending)
    events += stream
    assert "".join(getattr(event, "delta", "") for event in events) == arguments
    for response in (events[-1].response, sdk.responses.retrieve(id_)):
        assert response.output[0].arguments == arguments


def test_an_answer_at_its_limit_is_incomplete(strict_sdk, model):
    reply = responding(strict_sdk, max_output_tokens=20)
    call = model.next_call()
    call.say("Half").finish("length")
    response = reply()
    assert (response.status, response.output_text) == ("incomplete", "Half")
    assert response.incomplete_details.reason == "max_output_tokens"
    assert call.body["max_tokens"] == 20


def test_past_the_replay_window_it_is_retrieved_whole(sdk, model):
    reply = responding(sdk)
    model.next_call().say("Kept").finish()
    response = reply()
    answers().get().chunks.all().delete()
    error = refusal(lambda: sdk.responses.retrieve(response.id, stream=True))
    assert (error.status_code, error.code) == (400, "replay_expired")
    assert sdk.responses.retrieve(response.id) == response


@on_both_databases
def test_a_chain_of_responses_survives_the_deletion_of_its_start(sdk, model):
    def answered(text, **request):
        reply = responding(sdk, **request)
        model.next_call().say(text).finish()
        return reply().id

    first = answered("Hi", instructions="Be brief.")
    second = answered("Well", input="And?", previous_response_id=first)
    sdk.responses.delete(first)
    answered("Bye", input="So", previous_response_id=second)
    assert [text for _, text in model.calls[-1].turns] == [
        "Hello",
        "Hi",
        "And?",
        "Well",
        "So",
    ]
    assert [call.system for call in model.calls] == ["Be brief.", "", ""]

    for wait in (
        responding(sdk, previous_response_id=first),
        lambda: sdk.responses.retrieve(first),
        lambda: sdk.responses.delete(first),
    ):
        assert refusal(wait).status_code == 404
    assert (ApiRequest.objects.count(), Conversation.objects.count()) == (2, 2)
    assert UsageRecord.objects.count() == 3


def test_deleting_a_running_response_ends_it_and_its_stream(sdk, model):
    stream, id_, _ = in_background(sdk)
    call = model.next_call()
    assert refusal(responding(sdk, previous_response_id=id_)).status_code == 400
    sdk.responses.delete(id_)
    assert call.hung_up()
    assert refusal(lambda: list(stream)).code == "not_found"


def test_another_users_response_does_not_exist(server, sdk, model):
    id_ = responding(sdk, background=True, extra_headers={"Idempotency-Key": "1"})().id
    bob = sdk_for(server.url, key_for("bob"))
    for wait in (
        lambda: bob.responses.retrieve(id_),
        lambda: bob.responses.retrieve(id_, stream=True),
        lambda: bob.responses.cancel(id_),
        lambda: bob.responses.delete(id_),
        responding(bob, previous_response_id=id_),
    ):
        assert refusal(wait).status_code == 404
    his = responding(bob, background=True, extra_headers={"Idempotency-Key": "1"})()
    assert his.id != id_
    assert (
        sdk_for(server.url, key_for()).responses.retrieve(id_).status == "in_progress"
    )


def test_what_codex_sends_is_taken(api, model):
    said = [{"type": "output_text", "text": "Looking."}]
    body = {
        "model": "alpha",
        "instructions": "You code.",
        "input": [
            {"type": "message", "role": "developer", "content": "Sandboxed."},
            {"role": "user", "content": [{"type": "input_text", "text": "Go"}]},
            {"type": "reasoning", "summary": [], "content": None},
            {"type": "message", "role": "assistant", "content": said},
            {
                "type": "function_call",
                "call_id": "a",
                "name": "weather",
                "arguments": "{",
            },
            {
                "type": "function_call",
                "call_id": "b",
                "name": "weather",
                "arguments": "",
            },
            {"type": "function_call_output", "call_id": "b", "output": "Sun"},
            {"type": "function_call_output", "call_id": "a", "output": "Bad JSON"},
        ],
        "tools": [
            *RESPONSES_TOOLS,
            {"type": "custom", "name": "x"},
            {"type": "web_search"},
        ],
        "tool_choice": "auto",
        "reasoning": None,
        "store": False,
        "background": True,
        "include": ["reasoning.encrypted_content"],
        "client_metadata": {"a": 1},
        "prompt_cache_key": "k",
    }
    response = api.post("/responses", json=body).json()
    assert [tool["name"] for tool in response["tools"]] == ["weather"]
    call = model.next_call()
    assert call.system == "You code.Sandboxed."
    assert call.turns == [
        *(("user", "Go"), ("assistant", "Looking.")),
        *(("tool", "Bad JSON"), ("tool", "Sun")),
    ]
