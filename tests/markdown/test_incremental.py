"""A frame's work does not grow with the answer. Counted, never timed."""

import json
from unittest.mock import patch

import pytest

from streaming import limits
from streaming.markdown import View, diff, document, render
from tests.markdown import dom, texts

pytestmark = pytest.mark.usefixtures("no_fallback")

LONG = {
    "paragraphs": ("", "Some **words**.\n\n"),
    "fence": ("```python\n", "x = f(1)  # note\n"),
    "fence in a list in a quote": ("> - ```\n", ">   some code\n"),
    "line of code": ("```json\n", '{"a": [1, 2]}, '),
    "list": ("", "- an *item*\n"),
    "nested list": ("1. a\n", "   - an item\n"),
    "table": ("|a|b|\n|-|-|\n", "| one | `two` |\n"),
    "paragraph": ("", "Some **bold** and plain words. "),
    "paragraph in Chinese": ("", "这是**重点：**一句话。"),
    "paragraph of links": ("", "[a b](https://a.example/c)\n"),
    "quote": ("", "> a line of words\n"),
    "sources": ("", "[1]: https://a.example\n"),
    "fences in a fence": ("```markdown\n", "Run:\n```\nmake\n```\n```sh\nls\n```\n"),
    "inner fence": ("```markdown\n```sh\n", "make all\n"),
    "details": ("- <details>\n  <summary>a</summary>\n", "\n  Some **words**.\n"),
    "list in two directions": (
        "",
        "- ab אבגדהו\n- אב abcdef\n- אב abcdef\n- ab אבגדהו\n",
    ),
    "definitions": ("", "[a]: https://a.example\n"),
}


@pytest.mark.parametrize("shape", LONG)
def test_a_long_block_is_frozen_as_it_grows(shape, monkeypatch):
    monkeypatch.setenv("CHAT_SANITIZER", "nh3")
    opening, unit = LONG[shape]
    text = opening + unit * (12_000 // len(unit))
    view, page = View(), dom.parse("")
    for chunk in texts.chunked(text, [61]):
        old, view = view, view.extend(chunk)
        ops = diff(old, view)
        assert view.pending_chars < 1500
        assert len(json.dumps(ops, ensure_ascii=False)) < 1500
        dom.apply(page, ops)
    assert page == dom.parse(render(text, partial=True))
    assert 'class="plain"' not in view.html


def test_freezing_a_paragraph_splits_no_emphasis_or_link():
    html = render("**two words** [two more](https://a.example) `and two` " * 200)
    tags = [(tag.name, tag.text) for tag in dom.parse(html).walk()][1:]
    assert (
        tags == [("strong", "two words"), ("a", "two more"), ("code", "and two")] * 200
    )


def test_plain_words_are_appended_with_no_parse():
    old = View().extend("- Some **bold** text")
    with patch.object(document, "parse_blocks") as parse:
        new = old.extend(", and more")
    parse.assert_not_called()
    assert diff(old, new) == [[[0, 0, 0, 2], 0, ", and more"]]


def test_the_end_sends_nothing_that_is_on_the_page_already():
    text = "[docs][1]\n\n" + "Some **words**.\n\n" * 500 + "[1]: https://a.example"
    assert len(text) > 2 * limits.SLICE_CHARS
    view = View().extend(text)
    assert len(json.dumps(diff(view, view.end(complete=True)))) < 300


def test_a_view_is_unchanged_by_those_made_from_it():
    view = View().extend("- a **b")
    before = view.html
    assert view.extend("c**").html != view.extend("\n- d").html
    assert view.html == before
