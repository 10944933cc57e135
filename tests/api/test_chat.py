"""Chat Completions, through OpenAI's SDK."""

import base64
import json

import openai
import pydantic
import pytest

from chatapp.attachments.models import Attachment
from tests.support.api import (
    CHAT_TOOLS,
    HELLO,
    WEATHER,
    answers,
    asking,
    chatting,
    ended_answer,
    read_until,
    refusal,
    saved,
)
from tests.support.databases import on_both_databases
from tests.support.files import picture
from tests.support.waiting import until


def text_in(chunks):
    return "".join(c.delta.content or "" for chunk in chunks for c in chunk.choices)


@on_both_databases
def test_a_whole_answer_has_its_reasoning_and_usage(strict_sdk, model):
    reply = chatting(strict_sdk)
    model.next_call().think("Hm.").say("**Hi", " <b>there").finish()
    completion = reply()
    (choice,) = completion.choices
    assert choice.message.content == "**Hi <b>there"  # neither repaired nor sanitized
    assert choice.message.reasoning_content == "Hm."
    assert (choice.finish_reason, completion.model) == ("stop", "alpha")
    assert (completion.usage.prompt_tokens, completion.usage.total_tokens) == (7, 10)
    assert completion._request_id == answers().get().reference


def test_each_chunk_is_stored_before_it_is_sent(strict_sdk, model):
    reply = chatting(strict_sdk, stream=True, stream_options={"include_usage": True})
    call = model.next_call().say("One")
    stream = reply()
    chunks = read_until(stream, "One")
    assert answers().get().text == "One"
    call.say(" two").finish()
    chunks += stream
    assert text_in(chunks) == "One two"
    roles = [c.delta.role for chunk in chunks for c in chunk.choices if c.delta.role]
    assert roles == ["assistant"]
    assert chunks[-2].choices[0].finish_reason == "stop"
    assert (chunks[-1].choices, chunks[-1].usage.completion_tokens) == ([], 3)


@pytest.mark.settings(CHAT_CONTEXT_TOKENS=1000, CHAT_TITLE_MODEL=None)
def test_the_request_is_passed_on_as_given(sdk, model, alice):
    alice.http.post("/settings/instructions/", data={"instructions": "Be a pirate."})
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "word " * 5000, "name": "lin"},
        {"role": "assistant", "content": " "},
        {"role": "user", "content": "One"},
        {"role": "user", "content": "Two"},
        {"role": "system", "content": "Late."},
    ]
    chosen = {"temperature": 0, "top_p": 0.5, "stop": ["x"], "seed": 4, "max_tokens": 9}
    reply = chatting(sdk, messages=messages, **chosen, extra_body={"unheard_of": 1})
    call = model.next_call()
    call.say("Ok").finish()
    reply()
    ours = {"stream": True, "stream_options": {"include_usage": True}}
    assert call.body == {"model": "alpha", "messages": messages, **chosen, **ours}
    assert answers().get().conversation.is_titled  # so no model is asked for one


def test_a_refused_request_is_not_made_plainer(sdk, model):
    history = [*HELLO, {"role": "assistant", "content": "Hi"}, *HELLO]
    for said, code, param in [
        ("context_length_exceeded", "context_length_exceeded", None),
        ("secret: temperature must be 1", "upstream_refused", "temperature"),
        ("This model does not support tools", "upstream_refused", "tools"),
    ]:
        reply = chatting(sdk, messages=history, temperature=0, tools=CHAT_TOOLS)
        model.next_call().refuse(400, json.dumps({"error": {"message": said}}))
        error = refusal(reply)
        assert (error.status_code, error.code, error.param) == (400, code, param)
        assert "secret" not in error.message
    assert len(model.calls) == 3


def test_a_refusal_of_what_we_added_is_mended_and_remembered(sdk, model):
    reply = chatting(sdk)
    model.next_call().refuse(422, '{"detail": "stream_options is forbidden"}')
    model.next_call().say("Hi").finish()
    assert reply().choices[0].message.content == "Hi"
    chatting(sdk)
    assert "stream_options" not in model.next_call().body


def test_calls_go_back_to_the_caller_and_are_not_run(sdk, model):
    tools = [{"type": "function", "function": {"name": "calculator", "strict": True}}]

    def stream(**request):
        with sdk.chat.completions.stream(**request) as chunks:
            return chunks.get_final_completion()

    reply = asking(stream, messages=HELLO, tools=tools)
    call = model.next_call().use("calculator", '{"a":')
    until(lambda: answers().get().cursor)
    call.use("", " 1}").use("calculator", "{}", 1).finish("tool_calls")
    (choice,) = reply().choices
    made = [
        (it.id, it.function.name, it.function.arguments)
        for it in choice.message.tool_calls
    ]
    assert made == [("id0", "calculator", '{"a": 1}'), ("id1", "calculator", "{}")]
    assert choice.finish_reason == "tool_calls"
    assert call.body["tools"][0]["function"]["strict"] is True
    assert (answers().get().calls.count(), len(model.calls)) == (0, 1)


def test_a_call_with_no_arguments_has_an_object_that_the_sdk_can_parse(sdk, model):
    strict = [{"type": "function", "function": WEATHER | {"strict": True}}]

    def streamed(**request):
        with sdk.chat.completions.stream(**request) as stream:
            return stream.get_final_completion()

    for ask in (sdk.chat.completions.parse, streamed):
        reply = asking(ask, messages=HELLO, tools=strict)
        model.next_call().use("weather", "").finish()
        (call,) = reply().choices[0].message.tool_calls
        assert call.function.parsed_arguments == {}


def test_a_schema_is_sent_as_it_came(sdk, model):
    class City(pydantic.BaseModel):
        name: str

    reply = asking(sdk.chat.completions.parse, messages=HELLO, response_format=City)
    call = model.next_call()
    call.say('{"name": "Oslo"}').finish()
    assert reply().choices[0].message.parsed == City(name="Oslo")
    described = call.body["response_format"]["json_schema"]
    assert (described["name"], described["strict"]) == ("City", True)
    assert call.system == ""

    chatting(sdk, response_format={"type": "json_object"})
    assert model.next_call().body["response_format"] == {"type": "json_object"}


def test_images_keep_their_places_and_are_stored_once(sdk, model):
    def image(colour):
        url = (
            f"data:image/png;base64,{base64.b64encode(picture(colour=colour)).decode()}"
        )
        return {"type": "image_url", "image_url": {"url": url}}

    parts = [{"type": "text", "text": "Before:"}, image("red")]
    parts += [{"type": "text", "text": "After:"}, image("blue")]
    for _ in range(2):
        reply = chatting(sdk, messages=[{"role": "user", "content": parts}])
        call = model.next_call()
        call.say("Bluer").finish()
        reply()
        ((_, sent),) = call.turns
        assert [part.get("text") for part in sent] == ["Before:", None, "After:", None]
        assert sent[1] != sent[3]
    assert Attachment.objects.count() == 2


def test_a_models_picture_and_sources_reach_the_caller(sdk, model):
    drawn = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    cited = {"url": "https://example.org/", "title": "Example", "end_index": 3}
    delta = {
        "annotations": [{"type": "url_citation", "url_citation": cited}],
        "images": [{"image_url": {"url": drawn}}],
    }
    reply = chatting(sdk, stream=True)
    model.next_call().say("See").data(choices=[{"delta": delta}]).finish()
    sent = {}
    for chunk in reply():
        sent |= chunk.choices[0].delta.to_dict()
    assert sent["images"][0]["image_url"]["url"].startswith(
        "data:image/jpeg;base64,/9j/"
    )
    assert sent["annotations"][0]["url_citation"] == cited | {"start_index": 3}


def test_text_that_was_sent_is_never_taken_back_as_reasoning(sdk, model):
    reply = chatting(sdk)
    model.next_call().say("Let me see.", "</think>", "Yes").finish()
    assert reply().choices[0].message.content == "Let me see.</think>Yes"


@pytest.mark.parametrize("word", ["length", "content_filter"])
def test_a_limit_is_the_finish_reason(sdk, model, word):
    reply = chatting(sdk, stream=True)
    model.next_call().say("Half").finish(word)
    assert list(reply())[-1].choices[0].finish_reason == word


def test_a_cut_stream_ends_with_an_error(sdk, model):
    reply = chatting(sdk, stream=True)
    call = model.next_call().say("Half")
    stream = reply()
    chunks = read_until(stream, "Half")
    call.close()
    with pytest.raises(openai.APIError, match="broke before it finished") as raised:
        chunks.extend(stream)
    assert raised.value.code == "upstream_closed"
    assert not any(chunk.choices[0].finish_reason for chunk in chunks)


def test_a_cut_whole_answer_is_an_error_that_the_sdk_does_not_pay_for_again(sdk, model):
    reply = chatting(sdk.with_options(max_retries=2))
    model.next_call().say("Half").close()
    error = refusal(reply)
    assert (error.status_code, error.body["text"]) == (502, "Half")
    assert len(model.calls) == 1


def test_a_refusal_before_the_first_word_is_a_streams_status(sdk, model, monkeypatch):
    monkeypatch.setattr("chatapp.api.views.API_STATUS_SECONDS", 60)
    reply = chatting(sdk, stream=True)
    model.next_call().refuse(429, headers={"Retry-After": "600"})
    error = refusal(reply)
    assert isinstance(error, openai.RateLimitError)
    assert error.response.headers["X-Should-Retry"] == "true"
    assert error.response.headers["Retry-After"]


@pytest.mark.settings(CHAT_HEARTBEAT_SECONDS=0.1)
def test_a_silent_stream_begins_and_has_heartbeats(api, model, monkeypatch):
    monkeypatch.setattr("chatapp.api.views.API_STATUS_SECONDS", 0.01)
    body = {"model": "alpha", "messages": HELLO, "stream": True}
    with api.stream("POST", "/chat/completions", json=body) as response:
        records = response.iter_bytes()
        assert b'"role":"assistant"' in next(records)
        assert next(records) == b":\n\n"
    assert model.next_call().hung_up()


@pytest.mark.process
def test_an_answer_stops_when_its_caller_leaves(sdk, model):
    reply = chatting(sdk, stream=True)
    call = model.next_call().say("Half")
    with reply() as stream:
        read_until(stream, "Half")
    assert call.hung_up()
    assert (ended_answer().reason, ended_answer().text) == ("user_cancel", "Half")

    reply = chatting(sdk, timeout=2)
    call = model.next_call()
    assert isinstance(refusal(reply), openai.APITimeoutError)
    assert call.hung_up()
    assert ended_answer().status == "stopped"


@on_both_databases
def test_an_idempotency_key_joins_the_same_answer(sdk, model):
    once = {"stream": True, "extra_headers": {"Idempotency-Key": "job 1"}}
    reply = chatting(sdk, **once)
    call = model.next_call().say("One")
    with reply() as stream:
        first = read_until(stream, "One")
    call.say(" two")
    saved("One two")

    twins = [chatting(sdk, **once) for _ in range(2)]
    call.say(" three").finish()
    for again in (*twins, chatting(sdk, **once)):
        chunks = list(again())
        assert (text_in(chunks), chunks[0].id) == ("One two three", first[0].id)

    error = refusal(chatting(sdk, **once, temperature=1))
    assert (error.status_code, error.code) == (409, "idempotency_key_reused")
    assert error.response.headers["X-Should-Retry"] == "false"
    assert (len(model.calls), answers().count()) == (1, 1)


def test_twins_that_arrive_together_pay_once(sdk, model):
    twins = [chatting(sdk, extra_headers={"Idempotency-Key": "1"}) for _ in range(4)]
    model.next_call().say("Once").finish()
    assert len({reply().model_dump_json() for reply in twins}) == 1
    assert len(model.calls) == 1


def test_a_repeat_after_the_replay_window_gets_it_whole(sdk, model):
    once = {"stream": True, "extra_headers": {"Idempotency-Key": "1"}}
    reply = chatting(sdk, **once)
    model.next_call().say("Kept").finish()
    list(reply())
    answers().get().chunks.all().delete()
    chunks = list(chatting(sdk, **once)())
    assert (text_in(chunks), chunks[-1].choices[0].finish_reason) == ("Kept", "stop")
