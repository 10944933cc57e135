"""What Anthropic is asked, and which of its thinking goes back."""

import json

import pytest

from streaming.model_facts import ModelFacts
from streaming.prompt import Prompt
from streaming.providers.anthropic import Anthropic
from streaming.talk import Exchange, Turn
from streaming.tools.base import Result
from streaming.tools.builtin import TOOLS
from tests.streaming.replay import Replay
from tests.streaming.test_dialects import STOP, block, more, stop

HI = Turn("user", "Hi")
LISTED = ModelFacts(output_tokens=128_000, thinks_adaptively=True)


def body(question=(HI,), **fields):
    client = Anthropic("https://api.anthropic.com", "", connect_seconds=1)
    return client._question(Prompt("m", question, **fields))[1]


def round_with(state, *ids):
    exchanges = [Exchange(id_, "clock", {}, Result("Noon")) for id_ in ids]
    return Turn("assistant", "One.Two.", (), exchanges, state)


def test_the_listing_sets_the_output_limit_and_turns_thinking_on():
    asked = body(facts=LISTED, parameters={"reasoning_effort": "max"})
    assert asked["max_tokens"] == 128_000
    assert asked["thinking"] == {"type": "adaptive", "display": "summarized"}
    assert asked["output_config"] == {"effort": "max"}
    assert asked["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ({}, 8192),
        ({"facts": LISTED, "parameters": {"top_p": 0.5}, "output_tokens": 99}, 99),
        ({"facts": ModelFacts(output_tokens=4096), "output_tokens": 9999}, 4096),
    ],
)
def test_thinking_is_not_asked_of_a_model_that_would_refuse_it(fields, limit):
    asked = body(**fields)
    assert ("thinking" in asked, asked["max_tokens"]) == (False, limit)


def test_blocks_go_back_in_their_own_order_for_this_question_only():
    def thought(index, signature):
        return [
            block(index, type="thinking", thinking="", signature=""),
            more(index, type="thinking_delta", thinking="Hm"),
            more(index, type="signature_delta", signature=signature),
        ]

    replay = Replay(
        "anthropic",
        [
            more(0, type="text_delta", text="\n\n"),
            more(1, type="text_delta", text="One."),
            *thought(2, "first"),
            block(3, type="tool_use", id="a", name="clock"),
            *thought(4, ""),
            block(5, type="redacted_thinking", data="sealed"),
            more(6, type="text_delta", text="Two."),
            block(7, type="tool_use", id="b", name="clock"),
            stop("tool_use") + STOP,
        ],
    )
    turns = [HI, round_with(json.loads(replay.said("echo")), "a", "b")]

    def sent(*arguments, **fields):
        blocks = body(*arguments, tools=TOOLS, **fields)["messages"][1]["content"]
        names = ("text", "signature", "data", "id")
        return [next(filter(None, map(each.get, names))) for each in blocks]

    assert sent(turns) == ["One.", "first", "a", "sealed", "Two.", "b"]
    assert sent(history=turns) == ["One.Two.", "a", "b"]


def test_thinking_that_the_first_release_stored_still_goes_back():
    thinking = {"type": "thinking", "thinking": "Hm", "signature": "s"}
    asked = body([HI, round_with({"thinking": [thinking]}, "a")], tools=TOOLS)
    first, *rest = asked["messages"][1]["content"]
    assert (first, [each["type"] for each in rest]) == (thinking, ["text", "tool_use"])
