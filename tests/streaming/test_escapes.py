"""No cut between deltas changes the result."""

from itertools import combinations

import pytest

from streaming.deltas import Reasoning, Text, fold
from streaming.intake import Intake
from streaming.sourcing import Sourcing
from tests.streaming.replay import Replay
from tests.streaming.test_dialects import DONE, delta


def through(pieces, *, double_escaped):
    intake = Intake(Sourcing((), ()), is_json=False, double_escaped=double_escaped)
    content = [c for piece in pieces for c in intake.feed(Text(piece))]
    return fold([*content, *intake.flush()])


def every_split(text):
    yield list(text)
    for a, b in combinations(range(len(text) + 1), 2):
        yield [text[:a], text[a:b], text[b:]]


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        (r"a\nb\tc\rd\"e", 'a\nb\tc\rd"e'),
        (r"C:\\new \\\n", "C:\\new \\\n"),
        (r"\u4F60\u597d", "你好"),
        (r"\ud83d\ude00!", "😀!"),
        (r"\ud83dx\u0000", "\ufffdx\ufffd"),
        (r"\alpha \u12x \(", r"\alpha \u12x \("),
        ("ends in \\", "ends in \\"),
        (r"ends in \u12", r"ends in \u12"),
    ],
)
def test_double_escapes_are_undone_only_when_asked(sent, shown):
    for pieces in every_split(sent):
        assert through(pieces, double_escaped=True) == [Text(shown)]
        assert through(pieces, double_escaped=False) == [Text(sent)]


def test_ordinary_text_is_never_unescaped():
    text = r"\nabla and C:\new"
    assert Replay("openai", [delta(content=text), DONE]).parts == [Text(text)]


def test_reasoning_and_text_dangle_apart_and_each_generation_starts_afresh():
    body = [delta(reasoning="a\\"), delta(content="n\\"), delta(reasoning="n"), DONE]
    for _ in range(2):
        replay = Replay("openai", body, double_escaped=True)
        assert (replay.said("reasoning"), replay.said("text")) == ("a\n", "n\\")


def test_an_escaped_think_tag_still_counts():
    for pieces in every_split(r"\u003cthink>a</think>\nb"):
        assert through(pieces, double_escaped=True) == [Reasoning("a"), Text("\nb")]
