"""The tokens of one read become one delta."""

import pytest

from streaming import limits
from streaming.deltas import Reasoning, Text, ToolCall
from streaming.events import Finish
from streaming.providers.joining import join_adjacent
from tests.streaming.replay import Replay
from tests.streaming.test_dialects import DONE, HI, data, delta


def test_only_neighbours_of_one_kind_and_one_call_are_joined():
    thoughts, words = [Reasoning("a"), Reasoning("b")], [Text("c"), Text("d")]
    first = [ToolCall("{", 0, "id0", "add"), ToolCall(" ", 0)]
    rest = [ToolCall("{}", 1, "id1", "clock"), ToolCall("}", 0), Finish("stop")]
    assert list(join_adjacent([*thoughts, *words, *first, *rest])) == [
        Reasoning("ab"),
        Text("cd"),
        ToolCall("{ ", 0, "id0", "add"),
        *rest,
    ]


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        (b"data: {\n\n", "schema_rejected"),
        (b"data: \xff\n\n", "invalid_utf8"),
        (data(error={"message": "No"}), "upstream_error"),
        (DONE, None),
    ],
)
def test_a_read_keeps_its_words_up_to_its_ending(ending, reason):
    replay = Replay("openai", [HI + HI + ending + HI])
    assert (replay.parts, replay.outcome.reason) == ([Text("HiHi")], reason)


def test_a_read_keeps_the_words_that_fit_in_the_answer(monkeypatch):
    monkeypatch.setattr(limits, "ANSWER_CHARS", 4)
    replay = Replay("openai", [HI * 3 + DONE])
    assert (replay.parts, replay.outcome.reason) == ([Text("HiHi")], "length")


def test_the_halves_of_an_emoji_meet_within_a_read_and_across_reads():
    halves = [delta(content="\ud83d"), delta(content="\ude00")]
    replay = Replay("openai", [b"".join(halves), *halves, DONE])
    assert replay.parts == [Text("😀😀")]
