"""A block runs the way that most of its letters do."""

import pytest

from streaming import limits
from streaming.markdown import View, render, text_direction
from tests.markdown import dom

pytestmark = pytest.mark.usefixtures("no_fallback")


def directions(html):
    tags = dom.parse(html).walk()
    return [(tag.name, tag.attrs["dir"]) for tag in tags if "dir" in tag.attrs]


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("Python היא שפת תכנות", "rtl"),
        ("Django هو إطار عمل", "rtl"),
        ("React یک کتابخانه است", "rtl"),
        ("ما هو Kubernetes؟", "rtl"),
        ("`npm install left-pad` התקן https://a.example/long/path", "rtl"),
        ("שלום is the word for peace", "ltr"),
    ],
)
def test_most_letters_decide(text, direction, sanitizer):
    assert directions(render(text)) == [("p", direction)]
    assert directions(render(text + ".", partial=True, ended=True)) == [
        ("p", direction)
    ]
    assert text_direction(text) == direction


@pytest.mark.parametrize("text", ["", "12 + 3", "The word שלום is short", "中文 ١٢٣"])
def test_other_text_is_left_to_right(text):
    assert text_direction(text) == "ltr"
    assert "rtl" not in render(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# API هي واجهة", [("h1", "rtl")]),
        ("- API\n- هي واجهة", [("ul", "rtl"), ("p", "rtl")]),
        ("> In English first\n>\n> Go היא", [("blockquote", "auto"), ("p", "rtl")]),
        ("|API|\n|-|\n|واجهة|", [("div", "rtl"), ("td", "rtl")]),
        (
            "1. שלום $abcdef$\n   ```\n   long code\n   ```",
            [("ol", "rtl"), ("p", "rtl")],
        ),
        (
            "<details><summary>More</summary>\nGo היא שפה",
            [("p", "rtl")],
        ),
    ],
)
def test_every_kind_of_block_has_a_direction(text, expected):
    assert directions(render(text)) == expected


def test_plain_words_can_turn_a_growing_block():
    view = View().extend("שלום עולם is")
    assert directions(view.html) == [("p", "rtl")]
    assert directions(view.extend(" a common greeting").html) == [("p", "ltr")]


def test_a_long_block_turns_no_more_until_it_ends():
    text = "word " * limits.DIRECTION_LETTERS + "מילים " * limits.DIRECTION_LETTERS
    assert directions(render(text, partial=True)) == [("p", "auto")]
    assert directions(render(text + "\n\nNext", partial=True))[0] == ("p", "rtl")
    assert directions(render(text)) == [("p", "rtl")]


@pytest.mark.parametrize("text", ["&#1488;&#1489;", "<ab:%D7%90%D7%91%D7%92>"])
def test_encoded_letters_count_too(text):
    assert directions(render(text)) == [("p", "rtl")]


def test_frozen_letters_still_count():
    view = View().extend("- שלום עולם\n- a\n- b\n").extend("- c")
    assert directions(view.end(complete=True).html)[0] == ("ul", "rtl")
