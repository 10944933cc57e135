"""The Responses protocol: its events, and what goes back."""

import json

import pytest

from streaming.deltas import ProviderState, Reasoning, Text
from streaming.events import Usage
from streaming.model_facts import ModelFacts
from streaming.prompt import Prompt
from streaming.providers import responses_request
from streaming.providers.protocols import PROTOCOLS
from streaming.talk import Exchange, Turn
from streaming.tools.base import Result
from streaming.tools.builtin import TOOLS
from tests.streaming.replay import Replay, byte_by_byte, whole
from tests.support.replies import event


def words(text, index=0, kind="output_text", **more):
    return event(f"response.{kind}.delta", output_index=index, delta=text, **more)


def done(index, **item):
    return event("response.output_item.done", output_index=index, item=item)


def message(text, **more):
    return {"type": "message", "content": [{"text": text}], **more}


def end(status="completed", **response):
    return event(f"response.{status}", response={"status": status, **response})


def cut_by(reason):
    return end("incomplete", incomplete_details={"reason": reason})


HI = words("Hi")
CALL = {"type": "function_call", "call_id": "c", "name": "clock", "arguments": "{}"}
ENDINGS = [
    (HI + end(), None),
    (
        HI + done(0, **message("Hi")) + end(output=[message("Hi")]) + b"data: [DONE]",
        None,
    ),
    (done(0, **message("Hi")) + end(), None),
    (end(output=[message("Hi")]), None),
    (words("Hi", kind="refusal") + event("response.new_kind") + end(), None),
    (HI, "upstream_closed"),
    (HI + b"data: [DONE]\n\n", "upstream_closed"),
    (HI + cut_by("max_output_tokens"), "length"),
    (HI + cut_by("steered"), "length"),
    (HI + cut_by("a_new_reason"), "length"),
    (HI + end("incomplete"), "length"),
    (HI + cut_by("content_filter"), "content_filter"),
    (HI + event("response.completed", response={"status": "incomplete"}), "length"),
    (HI + done(0, **message("Hi", status="incomplete")) + end(), "length"),
    (HI + end("failed", error={"code": "server_error"}, usage=None), "upstream_error"),
    (HI + event("error", code="insufficient_quota"), "quota_exhausted"),
    (HI + words(5) + end(), "schema_rejected"),
]


@pytest.mark.parametrize("cut", [whole, byte_by_byte])
@pytest.mark.parametrize(("body", "reason"), ENDINGS, ids=range(len(ENDINGS)))
def test_the_text_is_kept_once_and_the_ending_is_told_truly(body, reason, cut):
    replay = Replay("responses", cut(body))
    assert (replay.parts, replay.outcome.reason) == ([Text("Hi")], reason)


def test_each_summary_and_message_is_a_paragraph():
    summaries = (
        words(text, kind="reasoning_summary_text", summary_index=index)
        for index, text in [(0, "A"), (0, "a"), (1, "B")]
    )
    replay = Replay("responses", [*summaries, words("C", 1), words("D", 2), end()])
    assert replay.parts == [Reasoning("Aa\n\nB"), Text("C\n\nD")]


def test_usage_has_its_cached_and_reasoning_parts():
    usage = {
        "input_tokens": 100,
        "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
        "output_tokens": 20,
        "output_tokens_details": {"reasoning_tokens": 15},
        "total_tokens": 120,
    }
    assert Replay("responses", [HI, end(usage=usage)]).usage == Usage(
        100, 20, 60, 30, 15
    )


def test_a_rounds_items_go_back_in_order_for_this_question_only():
    thought = {"type": "reasoning", "summary": [], "encrypted_content": "sealed"}
    replay = Replay(
        "responses",
        [
            done(0, id="rs_1", **thought),
            done(1, id="msg_1", **message("Let me see.", phase="commentary")),
            done(2, id="fc_1", **CALL),
            done(3, id="rs_2", type="reasoning", summary=[]),
            end(),
        ],
    )
    assert isinstance(replay.parts[-1], ProviderState)
    state = json.loads(replay.parts[-1].text)
    exchange = Exchange("c", "clock", {}, Result("Noon"))
    turns = [
        Turn("user", "When?"),
        Turn("assistant", "Let me see.", (), [exchange], state),
    ]
    said = {
        "type": "message",
        "role": "assistant",
        "content": "Let me see.",
        "phase": "commentary",
    }
    output = {"type": "function_call_output", "call_id": "c", "output": "Noon"}

    def items(question, history=()):
        prompt = Prompt("m", question, history, tools=TOOLS)
        return responses_request.body(prompt)["input"][1:5]

    assert items(turns) == [thought, said, CALL, output]
    assert items([Turn("user", "Thanks")], turns)[:3] == [said, CALL, output]


@pytest.mark.parametrize("reasons", [True, None, False])
def test_only_a_model_that_may_reason_is_asked_for_a_summary(reasons):
    prompt = Prompt("m", [Turn("user", "Hi")], facts=ModelFacts(reasons=reasons))
    body = responses_request.body(prompt)
    assert body["store"] is False
    assert body.get("reasoning") == (None if reasons is False else {"summary": "auto"})


@pytest.mark.parametrize(
    ("protocol", "host", "path"),
    [
        ("openai", "api.openai.com", "/responses"),
        ("openai", "eu.api.openai.com", "/responses"),
        ("openai", "ours.openai.azure.com", "/responses"),
        ("openai", "ours.services.ai.azure.com", "/responses"),
        ("openai", "api.openai.com.example.org", "/chat/completions"),
        ("openai", "openrouter.ai", "/chat/completions"),
        ("chat", "api.openai.com", "/chat/completions"),
        ("responses", "localhost", "/responses"),
    ],
)
def test_the_host_decides_the_protocol_unless_one_is_chosen(protocol, host, path):
    client = PROTOCOLS[protocol].client(f"https://{host}/v1", "", connect_seconds=1)
    assert client._question(Prompt("m", [Turn("user", "Hi")]))[0] == path
