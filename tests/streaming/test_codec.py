"""Stored parts, as 0.1.0 wrote them and as a later release might."""

import pytest

from streaming.answer_view import AnswerView
from streaming.codec import decode, encode
from streaming.deltas import (
    Data,
    Picture,
    Problem,
    ProviderState,
    Reasoning,
    Search,
    Source,
    Text,
    ToolCall,
    Trimmed,
    WasReasoning,
    fold,
)


@pytest.mark.parametrize(
    ("stored", "part"),
    [
        ({"kind": "text", "text": "a"}, Text("a")),
        ({"kind": "reasoning", "text": "a", "ms": 5}, Reasoning("a", 5)),
        ({"kind": "data", "text": "{"}, Data("{")),
        (
            {"kind": "tool-call", "text": "{", "index": 1, "id": "c", "name": "n"},
            ToolCall("{", 1, "c", "n"),
        ),
        ({"kind": "search", "text": "tea\n"}, Search("tea\n")),
        (
            {
                "kind": "source",
                "number": 2,
                "url": "u",
                "title": "t",
                "at": 5,
                "text": "",
            },
            Source(2, "u", "t", 5),
        ),
        ({"kind": "picture", "file": "f", "text": ""}, Picture("f")),
        ({"kind": "trimmed", "text": ""}, Trimmed()),
        ({"kind": "problem", "problem": "$: no", "text": ""}, Problem("$: no")),
        ({"kind": "echo", "text": "{}"}, ProviderState("{}")),
        ({"kind": "was-reasoning", "chars": 3, "text": ""}, WasReasoning(3)),
    ],
)
def test_each_kind_has_one_stored_form(stored, part):
    assert (decode(stored), encode(part), encode(decode(stored))) == (
        part,
        stored,
        stored,
    )
    assert decode(stored | {"later": 1}) == part


def test_unknown_kinds_are_kept_through_a_fold_and_shown_as_one_placeholder():
    stored = [
        {"kind": "text", "text": "Before"},
        {"kind": "hologram", "id": 1},
        {"kind": "hologram", "id": 2, "text": "A cat"},
        {"kind": "text", "text": "After"},
    ]
    parts = fold(map(decode, stored))
    assert list(map(encode, parts)) == stored
    shown = AnswerView().extend(parts, 4).rendered()
    assert [(kind, "cat" in html) for kind, html, _ in shown] == [
        ("text", False),
        ("unknown", False),
        ("text", False),
    ]
