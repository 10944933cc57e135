"""Reasoning that arrives in the text, wherever its deltas and commits are cut."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streaming import intake
from streaming.answer_view import AnswerView
from streaming.codec import decode, encode
from streaming.deltas import Data, Reasoning, Text, ToolCall, fold
from streaming.intake import Intake
from streaming.sourcing import Sourcing
from streaming.think import ThinkSplitter
from tests.support.properties import examples


def chunks_of(*deltas, is_json=False):
    taker = Intake(Sourcing((), ()), is_json=is_json, double_escaped=False)
    said = (Text(delta) if isinstance(delta, str) else delta for delta in deltas)
    return [*(chunk for delta in said for chunk in taker.feed(delta)), *taker.flush()]


def cuts(text):
    return [list(text), *([text[:at], text[at:]] for at in range(len(text)))]


@pytest.mark.parametrize(
    ("text", "reasoning", "answer"),
    [
        ("Hm.</think>Yes", "Hm.", "Yes"),
        ("Hm\n</think>\n\nYes", "Hm\n", "\n\nYes"),
        ("Hm. </think> yes", "Hm. ", " yes"),
        ("let me see </think> Yes", "let me see ", " Yes"),
        ("a < b</think>**c**", "a < b", "**c**"),
        ("让我想想</think>答案", "让我想想", "答案"),
        ('Say "hi"</think>"Hi"', 'Say "hi"', '"Hi"'),
        ("A stray `\n</think>`a`", "A stray `\n", "`a`"),
        ("A stray ` here</think>Yes", "A stray ` here", "Yes"),
        ('It is 5" long</think>\n"Yes"', 'It is 5" long', '\n"Yes"'),
        ("```\nx\n```\n</think>Yes", "```\nx\n```\n", "Yes"),
        ("```\nx\n```</think>Yes", "```\nx\n```", "Yes"),
        ("On `</think>`.\n</think>Yes", "On `</think>`.\n", "Yes"),
        ("On `<think>`.\n</think>Yes", "On `<think>`.\n", "Yes"),
        ("Hm</think>Yes</think>", "Hm", "Yes</think>"),
        ("Hm</think>", "Hm", ""),
        ("\n</think>Yes", "", "Yes"),
        ("\ud83d\ude00\ud83d</think>Yes", "😀\ufffd", "Yes"),
        ("<think>a</think><think>b</think>c", "a\n\nb", "c"),
        ("<think>a</think>\n\n<think>b</think> <think>c", "a\n\nb\n\nc", ""),
        ("<think></think><think>b</think>c", "b", "c"),
        ("<think>a</think><think></think><think>b</think>c", "a\n\nb", "c"),
        ("a</think>\n<think>b</think>c", "a\n\nb", "c"),
        ("<think>On `</think>`.</think>c", "On `</think>`.", "c"),
        ("<think>a ` b</think>Use `c`", "a ` b", "Use `c`"),
        ("<think>```\na</think>b", "```\na", "b"),
        ("<think>a</think>b\n</think>c", "a", "b\n</think>c"),
    ],
)
@pytest.mark.parametrize("kind", [Text, Data])
def test_reasoning_is_kept_apart(text, reasoning, answer, kind):
    parts = [part for part in (Reasoning(reasoning), kind(answer)) if part.text]
    for pieces in cuts(text):
        assert fold(chunks_of(*pieces, is_json=kind is Data)) == parts, pieces


@pytest.mark.parametrize(
    "text",
    [
        "Use `</think>` to end it",
        "Use ``a ` </think> B`` to end it",
        "```xml\n</think>\n```",
        "````\n```\n</think>\n```\n````",
        "1. So:\n   ~~~\n   </think>\n   ~~~",
        "> ```\n> </think>\n> ```",
        "So:\n\n    </think>\n",
        "So:\n<think>\nHm\n</think>\nYes",
        "The </think> tag ends it",
        "It ends with </think>.",
        "It ends with </think>",
        "A tag (</think>) ends it",
        "Write **</think>** there",
        "Write \"</think>\" or “</think>” or '</think>'",
        "| </think> | Ends it |",
        "模型用</think>标签结束",
        '{"tag": "a \\" b.</think>C"}',
        '{"tag": "</think>' + "x" * 300 + '"}',
        '{"tag": "</think>cut sho',
        "a </thinking> b </thin",
    ],
)
def test_a_tag_that_is_talked_about_stays_text(text):
    for pieces in cuts(text):
        assert fold(chunks_of(*pieces)) == [Text(text)], pieces


def test_a_tag_stays_text_once_reasoning_has_come_apart():
    assert fold(chunks_of(Reasoning("a"), "b</think>c")) == [
        Reasoning("a"),
        Text("b</think>c"),
    ]
    assert fold(chunks_of("a", Reasoning(""), "</think>b")) == [
        Reasoning("a"),
        Text("b"),
    ]


def test_text_that_was_held_comes_before_a_call():
    call = ToolCall("{}", 0, "id", "clock")
    assert fold(chunks_of("a <", call)) == [Text("a <"), call]
    assert fold(chunks_of("a</think>", call)) == [Reasoning("a"), call]


def test_the_time_runs_from_the_request_to_the_tag(monkeypatch):
    clock = iter([0, 1000, 2000, 7000, 9000])
    monkeypatch.setattr(intake, "_now_ms", clock.__next__)
    assert fold(chunks_of("a", "b", "</think>", "c"))[0].ms == 7000


PIECES = [
    "<think>",
    "</think>",
    "</th",
    "`",
    "```",
    '"',
    "\n",
    " ",
    "a",
    ".",
    "**",
    "想",
]


@examples(300)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.integers(0, 8), st.booleans())
def test_neither_parts_nor_page_depend_on_any_cut(pieces, tick, is_json):
    text = "".join(pieces)
    parts = fold(chunks_of(text, is_json=is_json))
    said = chunks_of(*text, is_json=is_json)
    log = [decode(encode(chunk)) for chunk in fold(said[:tick]) + fold(said[tick:])]
    assert fold(log) == parts

    live = AnswerView()
    for cursor, chunk in enumerate(said, 1):
        live = live.extend([chunk], cursor)
        assert live.rendered() == AnswerView().extend(said[:cursor], cursor).rendered()


def test_a_long_delta_stays_one_so_that_an_ending_cannot_cut_it_inside_a_word():
    text = Text("word " * 10_000)
    assert [*ThinkSplitter().feed(text)] == [text]
