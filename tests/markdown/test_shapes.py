"""Remembering the sanitizer's verdicts changes nothing that it would do."""

from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streaming.markdown import render, sanitize
from tests.markdown import dom, texts
from tests.markdown.test_properties import PROPERTY

PIECES = [
    *("<p>", "</p>", "<em>", "</em>", "<br>", "<pre>", "</pre>", "<math>", "</math>"),
    *("<table>", "<tr>", "<td>", "</td>", "</tr>", "</table>", "<script>", "</script>"),
    *('<span class="k">', "</span>", '<a href="https://a.example">', "</a>"),
    *('<a href="javascript:a">', '<p onclick="a">', '<a title="', '">', "<!--", "-->"),
    *(
        "words",
        " ",
        "\n",
        "\r",
        "\0",
        "\x0c",
        "<",
        ">",
        "&",
        "&lt;",
        "&amp;",
        '"',
        "字",
    ),
]
markup = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def afresh():
    return patch.object(sanitize, "_shape", return_value=None)


@PROPERTY
@given(markup, st.sampled_from(["div", "tr"]))
def test_any_html_is_cleaned_as_it_would_be_afresh(sanitizer, html, parent):
    with afresh():
        expected = sanitize.sanitize(html, parent)
    assert sanitize.sanitize(html, parent) == expected


@PROPERTY
@given(texts.hostile | texts.markdown)
def test_any_answer_renders_as_it_would_afresh(sanitizer, text):
    with afresh():
        expected = render(text)
    assert dom.parse(render(text)) == dom.parse(expected)


def test_other_words_in_the_same_markup_need_no_second_cleaning(sanitizer):
    sanitize.sanitize("<p>one <em>two</em></p>")
    with patch.object(sanitize, "_cleaner") as cleaner:
        html = "<p>a &lt; b <em>four</em></p>"
        assert sanitize.sanitize(html) == html
    cleaner.assert_not_called()


@pytest.mark.parametrize(
    "html",
    [
        '<a href="javascript:a">b</a>',
        '<a href="https://a.example" onclick="a">b</a>',
        '<a href="https://a.example">b<img src=a onerror=a></a>',
    ],
)
def test_markup_that_passed_vouches_for_no_other(sanitizer, html):
    sanitize.sanitize('<a href="https://a.example">b</a>')
    for _ in range(2):
        assert sanitize.sanitize(html) in (
            "<a>b</a>",
            '<a href="https://a.example">b</a>',
        )
