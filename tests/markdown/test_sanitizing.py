"""Asking the sanitizer about each tag does all that a full pass would."""

import json
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streaming import limits
from streaming.markdown import render, sanitize
from streaming.markdown.sanitize import safe_html
from streaming.markdown.tree import element
from streaming.structured.view import JsonView
from tests.markdown import dom, texts
from tests.markdown.cases import ANSWERS, CASES, MODES

pytestmark = pytest.mark.usefixtures("no_fallback", "sanitizer")

_words = st.sampled_from(texts.ATTACKS + texts.INLINES)
json_values = st.recursive(
    _words | st.integers() | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(_words, inner),
    max_leaves=12,
)


def assert_a_full_pass_changes_nothing(html):
    assert dom.parse(sanitize.sanitize(html)) == dom.parse(html)


def link(href, **attrs):
    return element("a", "b", attrs={"href": href, **attrs})


@given(texts.hostile | texts.markdown, st.sampled_from(list(MODES.values())))
def test_a_full_pass_changes_nothing_in_any_text(text, mode):
    assert_a_full_pass_changes_nothing(render(text, **mode))


@given(json_values)
def test_a_full_pass_changes_nothing_in_any_json(value):
    view = JsonView().extend(json.dumps(value, ensure_ascii=False))
    assert_a_full_pass_changes_nothing(view.end(complete=True).html)


def test_a_full_pass_changes_nothing_in_the_cases():
    for text in [*ANSWERS.values(), *(case["text"] for case in CASES.values())]:
        assert_a_full_pass_changes_nothing(render(text))


def test_it_removes_what_the_parser_should_never_make():
    paragraph = element(
        "p",
        link("javascript:x"),
        element("img", attrs={"src": "b"}),
        element("script", "<c>"),
        element("svg", element("em", "d")),
        element("input", attrs={"onfocus": "x"}),
        attrs={"onclick": "x", "style": "color:red"},
    )
    assert safe_html([paragraph]) == "<p><a>b</a>&lt;c&gt;<em>d</em><input></p>"


def test_a_formula_is_cleaned_inside():
    formula = element("math", element("mi", "x", attrs={"href": "javascript:x"}))
    assert safe_html([formula]) == "<math><mi>x</mi></math>"


def test_a_row_may_come_without_its_table():
    row = element("tr", element("td", "a", attrs={"onclick": "x"}))
    assert safe_html([row]) == "<tr><td>a</td></tr>"


def test_other_words_in_the_same_tags_need_no_second_cleaning():
    render("one *two*")
    with patch.object(sanitize, "_cleaner") as cleaner:
        assert render("*a* < b") == '<p dir="auto"><em>a</em> &lt; b</p>'
    cleaner.assert_not_called()


def test_a_tag_that_passed_vouches_for_no_other():
    passed = safe_html([link("https://a.example")])
    assert safe_html([link("https://a.example", onclick="a")]) == passed
    assert safe_html([link("javascript:a")]) == "<a>b</a>"


def test_a_long_tag_is_cleaned_and_not_remembered():
    asked = sanitize._remembered_verdict.cache_info()
    assert safe_html([link("javascript:" + "a" * limits.VERDICT_CHARS)]) == "<a>b</a>"
    assert sanitize._remembered_verdict.cache_info() == asked


def test_threads_get_their_own_verdicts():
    pages = [[link(f"/{page}/{n}") for n in range(50)] for page in range(20)]
    with ThreadPoolExecutor(4) as threads:
        for page, html in enumerate(threads.map(safe_html, pages)):
            assert html == "".join(f'<a href="/{page}/{n}">b</a>' for n in range(50))
