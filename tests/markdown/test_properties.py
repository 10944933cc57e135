"""What holds for any text, however it is chunked."""

import re
from contextlib import nullcontext
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streaming import limits
from streaming.markdown import View, render
from streaming.markdown.builder import Builder
from streaming.markdown.sanitize import ALLOWED
from tests.markdown import dom, texts
from tests.markdown.cases import MODES

pytestmark = pytest.mark.usefixtures("no_fallback")

any_limits = st.sampled_from([nullcontext, texts.small_limits])


@given(texts.markdown, texts.chunk_sizes, st.booleans(), any_limits)
def test_patches_give_the_dom_of_a_fresh_render(sanitizer, text, sizes, complete, size):
    page = dom.parse("")
    with size():
        for ops, fresh in dom.frames(texts.chunked(text, sizes), complete=complete):
            dom.apply(page, ops)
            assert page == dom.parse(render(**fresh))


@given(texts.markdown, any_limits)
def test_no_prefix_raises(text, size):
    view = View()
    with size():
        for character in text:
            view = view.extend(character)
            view.end(complete=True)
            view.end(complete=False)
        assert view.html == render(text, partial=True)


@given(texts.markdown, texts.chunk_sizes, any_limits)
def test_freezing_changes_nothing(text, sizes, size):
    view = View()
    with size():
        for chunk in texts.chunked(text, sizes):
            view = view.extend(chunk)
        frozen = [
            view.end(complete=True).html,
            view.html,
            view.end(complete=False).html,
        ]
        with (
            patch.object(Builder, "_freeze"),
            patch.object(limits, "SLICE_CHARS", limits.MARKDOWN_CHARS),
        ):
            assert frozen == [render(text, **mode) for mode in MODES.values()]


@given(texts.hostile | texts.markdown, st.sampled_from(list(MODES.values())))
def test_output_stays_inside_the_allow_list(sanitizer, text, mode):
    for tag in dom.parse(render(text, **mode)).walk():
        assert tag.name in ALLOWED
        assert tag.attrs.keys() <= ALLOWED[tag.name]
        scheme = re.match(r"([^/?#]*):", tag.attrs.get("href", ""))
        assert not scheme or scheme[1].lower() in ("http", "https", "mailto")


@given(texts.wordy, any_limits)
def test_a_stopped_answer_shows_every_word_once(text, size):
    with size():
        shown = dom.parse(render(text, partial=True, ended=True)).text
    assert re.findall("[A-Z]", shown) == re.findall("[A-Z]", text)
