"""Both of our protocols, through to each of the providers'."""

import base64
import json

import openai
import pytest

from tests.streaming.test_recordings import REASONS, RECORDINGS
from tests.support import provider_rules
from tests.support.api import (
    CHAT_TOOLS,
    HELLO,
    RESPONSES_TOOLS,
    chatting,
    refusal,
    responding,
    sdk_for,
)
from tests.support.files import picture

SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}}
FORCED = {"type": "function", "function": {"name": "weather"}}


@pytest.fixture
def through(start_server, model, key):
    """An SDK whose model speaks that protocol."""

    def connect(protocol):
        settings = {
            "CHAT_OPENAI_API": "responses" if protocol == "responses" else "chat"
        }
        if protocol == "anthropic":
            settings = dict.fromkeys(["CHAT_OPENAI_BASE_URL", "CHAT_OPENAI_MODELS"])
            settings |= {
                "CHAT_ANTHROPIC_BASE_URL": model.url,
                "CHAT_ANTHROPIC_MODELS": "alpha",
            }
        return sdk_for(start_server(**settings).url, key)

    return connect


@pytest.mark.parametrize(
    ("protocol", "rules", "returned"),
    [
        ("anthropic", provider_rules.anthropic, '"signature"'),
        ("responses", provider_rules.openai, '"encrypted_content": "'),
        ("openai", provider_rules.gemini, provider_rules.signature("alpha")),
        ("openai", provider_rules.deepseek, '"reasoning_content": "Hm."'),
    ],
)
def test_a_providers_signed_reasoning_goes_back_with_a_result(
    through, model, protocol, rules, returned
):
    sdk, model.rules = through(protocol), rules

    def call_then_answer(ask, ask_again):
        reply = ask()
        model.next_call().think("Hm.").use("weather", {"city": "Oslo"}).finish()
        reply = ask_again(reply())
        call = model.next_call()
        call.say("Sunny").finish()
        assert returned in json.dumps(call.body)
        assert "20 °C" in json.dumps(call.body, ensure_ascii=False)
        return reply()

    def with_result(completion):
        message = completion.choices[0].message
        result = {
            "role": "tool",
            "tool_call_id": message.tool_calls[0].id,
            "content": "20 °C",
        }
        return chatting(sdk, messages=[*HELLO, message, result], tools=CHAT_TOOLS)

    def with_output(response):
        result = {"call_id": response.output[-1].call_id, "output": "20 °C"}
        return responding(
            sdk,
            input=[{"type": "function_call_output", **result}],
            previous_response_id=response.id,
            tools=RESPONSES_TOOLS,
        )

    completion = call_then_answer(lambda: chatting(sdk, tools=CHAT_TOOLS), with_result)
    assert completion.choices[0].message.content == "Sunny"
    response = call_then_answer(
        lambda: responding(sdk, tools=RESPONSES_TOOLS), with_output
    )
    assert response.output_text == "Sunny"
    assert not model.refused


def everything():
    url = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    look = [
        {"type": "text", "text": "See"},
        {"type": "image_url", "image_url": {"url": url}},
    ]
    return {
        "messages": [
            {"role": "developer", "content": "Be brief."},
            *HELLO,
            {"role": "assistant", "content": " "},
            {"role": "system", "content": "Late."},
            {"role": "user", "content": look},
        ],
        "tools": CHAT_TOOLS,
        "tool_choice": FORCED,
        "parallel_tool_calls": False,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "a", "schema": SCHEMA, "strict": True},
        },
        "reasoning_effort": "low",
        "max_completion_tokens": 50,
        "frequency_penalty": 0,
    }


def test_anthropic_gets_it_in_its_own_words(through, model):
    sdk = through("anthropic")
    chatting(sdk, **everything(), stop="END")
    body = model.next_call().body
    assert body["system"] == "Be brief.\n\nLate."
    assert [block["type"] for block in body["messages"][-1]["content"]] == [
        "text",
        "image",
    ]
    serial = {"disable_parallel_tool_use": True}
    assert body["tool_choice"] == {"type": "tool", "name": "weather", **serial}
    assert (body["stop_sequences"], body["max_tokens"]) == (["END"], 50)
    assert body["output_config"]["effort"] == "low"
    assert (
        body["output_config"]["format"]["schema"]["properties"] == SCHEMA["properties"]
    )

    union = {
        "type": "json_schema",
        "json_schema": {"name": "a", "schema": {"oneOf": []}},
    }
    assert refusal(chatting(sdk, response_format=union)).param == "response_format"
    assert refusal(chatting(sdk, presence_penalty=1)).param == "presence_penalty"


def test_a_responses_server_gets_it_in_its_own_words(through, model):
    sdk = through("responses")
    chatting(sdk, **everything(), verbosity="low")
    body = model.next_call().body
    assert body["instructions"] == "Be brief."
    assert [item["role"] for item in body["input"]] == [
        "user",
        "assistant",
        "system",
        "user",
    ]
    assert body["tool_choice"] == {"type": "function", "name": "weather"}
    assert (body["reasoning"]["effort"], body["max_output_tokens"]) == ("low", 50)
    described = {"type": "json_schema", "name": "a", "schema": SCHEMA, "strict": True}
    assert body["text"] == {"verbosity": "low", "format": described}
    assert refusal(chatting(sdk, stop="END")).param == "stop"


@pytest.mark.parametrize("protocol", ["openai", "anthropic", "responses"])
def test_real_recordings_come_through_whole(through, model, shared_data, protocol):
    sdk, paths = through(protocol), sorted(shared_data.glob("recordings*/*.sse"))
    assert len(paths) == RECORDINGS
    for path in (it for it in paths if it.stem.startswith(protocol)):
        expected = json.loads(path.with_suffix(".json").read_bytes())
        id_ = responding(sdk, background=True)().id
        model.next_call().raw(path.read_bytes()).close()
        events, is_cut = [], path.stem in REASONS
        try:
            with sdk.responses.stream(response_id=id_) as stream:
                events.extend(stream)
        except openai.APIError:
            assert is_cut, path.stem
        response = sdk.responses.retrieve(id_)
        deltas = [e.delta for e in events if e.type == "response.output_text.delta"]
        text = expected["text"] + expected.get("refusal", "")
        assert "".join(deltas) == response.output_text == text, path.stem
        calls = [
            (it.name, it.arguments) for it in response.output if "call_id" in dir(it)
        ]
        assert calls == [(it["name"], it["arguments"]) for it in expected["tool_calls"]]
        assert (response.status == "completed") != is_cut, path.stem
