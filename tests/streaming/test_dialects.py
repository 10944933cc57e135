"""Streams of our own, for each habit that a provider is known to have."""

import json

import pytest

from streaming import limits
from streaming.deltas import Reasoning, Text, ToolCall
from streaming.events import Usage
from tests.streaming.replay import Replay, byte_by_byte, whole
from tests.support.replies import data, event

DONE = b"data: [DONE]\n\n"


def delta(**fields):
    return data(choices=[{"delta": fields}])


def finish(word):
    return data(choices=[{"finish_reason": word}])


def call(name=None, arguments=None, **fields):
    return delta(
        tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}]
    )


def block(index, **fields):
    return event("content_block_start", index=index, content_block=fields)


def more(index, **fields):
    return event("content_block_delta", index=index, delta=fields)


def stop(word):
    return event("message_delta", delta={"stop_reason": word})


HI = delta(content="Hi")
CLAUDE_HI = more(0, type="text_delta", text="Hi")
STOP = event("message_stop")
OVERLOADED = {"type": "overloaded_error", "message": "Overloaded"}

ENDINGS = [
    ("openai", HI + finish("stop") + DONE, None),
    ("openai", HI + finish("stop"), None),
    ("openai", HI + DONE, None),
    ("openai", HI + b"data: [DONE]", None),
    ("openai", HI + finish("a_new_word"), None),
    ("openai", HI + finish("stop") + b'data: {"usa', None),
    (
        "openai",
        b": hello\n\nevent: ping\ndata: x\n\n" + data(choices=[], new=1) + HI + DONE,
        None,
    ),
    ("openai", HI, "upstream_closed"),
    ("openai", HI + b'data: {"choi', "truncated_record"),
    ("openai", HI + finish("length") + finish("stop") + DONE, "length"),
    ("openai", HI + finish("content_filter") + DONE, "content_filter"),
    ("openai", HI + finish("content_filter: RECITATION") + DONE, "content_filter"),
    ("openai", HI + finish("SAFETY") + DONE, "content_filter"),
    (
        "openai",
        HI + finish("function_call_filter: MALFORMED_FUNCTION_CALL") + DONE,
        "upstream_error",
    ),
    ("openai", HI + finish("error") + DONE, "upstream_error"),
    (
        "openai",
        HI + finish("stop") + data(error={"message": "late"}) + DONE,
        "upstream_error",
    ),
    ("openai", HI + data(x_groq={"error": "over capacity"}), "upstream_error"),
    ("openai", HI + b'error: {"message": "no"}\n\n', "upstream_error"),
    (
        "openai",
        HI + data(error={"code": "context_length_exceeded"}),
        "context_overflow",
    ),
    ("openai", HI + data(routing={"error": "deep"}) + DONE, None),
    ("openai", HI + b"data: {oops\n\n" + HI + DONE, "schema_rejected"),
    ("openai", HI + b"data: [1]\n\n" + DONE, "schema_rejected"),
    ("openai", HI + delta(content=5) + DONE, "schema_rejected"),
    ("openai", HI + data(choices=["x"]) + DONE, "schema_rejected"),
    ("openai", HI + b"data: " + b"[" * 5000 + b"\n\n", "schema_rejected"),
    ("openai", HI + b"data: \xff\n\n" + DONE, "invalid_utf8"),
    (
        "anthropic",
        event("ping") + event("new_kind") + CLAUDE_HI + stop("end_turn") + STOP,
        None,
    ),
    ("anthropic", CLAUDE_HI + stop("end_turn") + STOP.rstrip(), None),
    ("anthropic", CLAUDE_HI + stop("end_turn"), "upstream_closed"),
    ("anthropic", CLAUDE_HI + stop("max_tokens") + STOP, "length"),
    ("anthropic", CLAUDE_HI + stop("refusal") + STOP, "content_filter"),
    ("anthropic", CLAUDE_HI + event("error", error=OVERLOADED), "rate_limited"),
    (
        "anthropic",
        CLAUDE_HI + more(0, type="text_delta", text=[]) + STOP,
        "schema_rejected",
    ),
]


@pytest.mark.parametrize("cut", [whole, byte_by_byte])
@pytest.mark.parametrize(
    ("protocol", "body", "reason"), ENDINGS, ids=range(len(ENDINGS))
)
def test_the_text_is_kept_and_the_ending_is_told_truly(protocol, body, reason, cut):
    replay = Replay(protocol, cut(body))
    assert (replay.parts, replay.outcome.reason) == ([Text("Hi")], reason)


@pytest.mark.parametrize(
    "thought",
    [
        delta(reasoning_content="Hm"),
        delta(reasoning="Hm", reasoning_details=[{"text": "Hm"}]),
        delta(reasoning_details=[{"text": "Hm"}]),
        delta(content=[{"type": "thinking", "thinking": [{"text": "Hm"}]}]),
        delta(content="<think>Hm</think>"),
    ],
)
def test_every_shape_of_reasoning_is_kept_apart(thought):
    assert Replay("openai", [thought, HI, DONE]).parts == [Reasoning("Hm"), Text("Hi")]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("\n<think>a < b</think>c", [Reasoning("a < b"), Text("c")]),
        ("Use <think> tags</think>", [Text("Use <think> tags</think>")]),
        ("<think>a</think>b<think>", [Reasoning("a"), Text("b<think>")]),
        ("<thin", [Text("<thin")]),
        ("<think>never closed", [Reasoning("never closed")]),
    ],
)
def test_think_tags_may_be_split_anywhere(text, parts):
    splits = [[text[:at], text[at:]] for at in range(len(text))] + [list(text)]
    for pieces in splits:
        body = [delta(content=piece) for piece in pieces]
        assert Replay("openai", [*body, DONE]).parts == parts


@pytest.mark.parametrize(
    "fragments",
    [
        [
            call("f", "{", index=0, id="a"),
            call("g", "[]", index=1, id="b"),
            call(None, "}", index=0),
        ],
        [
            call("f", "{", index=1, id="a"),
            call("f", "}", index=1, id="a"),
            call("g", "[]", index=2, id="b"),
        ],
        [call("f", "{}", index=0, id="a"), call("g", "[]", index=0, id="b")],
        [call("f", {}, id="null"), call("g", "[", id=""), call(None, "]")],
    ],
    ids=["interleaved", "from 1, repeating", "one index", "no index or id"],
)
def test_tool_call_fragments_find_their_calls(fragments):
    replay = Replay("openai", [*fragments, DONE])
    assert replay.calls == [("f", "{}"), ("g", "[]")]
    assert len({part.id for part in replay.parts} - {""}) == 2


def test_anthropic_blocks_and_cumulative_usage():
    usage = {"input_tokens": 5, "cache_read_input_tokens": 10, "output_tokens": 1}
    replay = Replay(
        "anthropic",
        [
            event("message_start", message={"usage": usage}),
            more(0, type="thinking_delta", thinking="Hm"),
            more(0, type="signature_delta", signature="s"),
            block(1, type="server_tool_use", id="s", name="search"),
            more(1, type="input_json_delta", partial_json="{}"),
            block(2, type="tool_use", id="t", name="now"),
            more(2, type="input_json_delta", partial_json=""),
            event("content_block_stop", index=2),
            event("message_delta", usage={"output_tokens": 9}),
            STOP,
        ],
    )
    assert replay.parts[:-1] == [Reasoning("Hm"), ToolCall("{}", 0, "t", "now")]
    assert json.loads(replay.said("echo")) == {
        "blocks": [
            {"type": "thinking", "thinking": "Hm", "signature": "s"},
            {"type": "server_tool_use", "id": "s", "name": "search", "input": {}},
            {"type": "tool_use"},
        ]
    }
    assert replay.usage == Usage(15, 9, cached_tokens=10)


def test_nuls_and_surrogates_become_storable_and_an_emoji_stays_whole():
    pieces = ["a\0", "\ud83d", "b\ud83d", "\ude00", "\ude00", "\ud83d"]
    replay = Replay("openai", [*(delta(content=p) for p in pieces), DONE])
    assert replay.said("text") == "a\ufffd\ufffdb😀\ufffd\ufffd"


def test_a_record_with_no_end_is_refused():
    flood = [b"data: "] + [b"x" * limits.MIB] * 5
    assert Replay("openai", [HI, *flood]).outcome.reason == "oversized_record"


def test_an_endless_answer_ends_at_the_limit():
    replay = Replay("openai", [delta(content="x" * 1000)] * 2000)
    assert replay.outcome.reason == "length"
    assert len(replay.said("text")) == limits.ANSWER_CHARS


def test_endless_parts_end_at_the_limit():
    replay = Replay("openai", [HI, delta(reasoning="Hm")] * 1000)
    assert (len(replay.parts), replay.outcome.reason) == (limits.ANSWER_PARTS, "length")
