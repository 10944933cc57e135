"""Where the marks of sources stand in an answer, and what is listed under it."""

from itertools import accumulate

import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st

from streaming.answer_view import AnswerView
from streaming.deltas import Reasoning, Search, Source, Text, fold
from streaming.markdown import View, render
from streaming.source_list import as_markdown
from streaming.turn import Answer, join_answers
from tests.support.properties import examples

A, B = "https://a.example/x_(1)?q=a|b", "https://www.b.example/"
NUMBERED = [Source(1, A, "A"), Source(2, B, "B")]


def page(*content):
    parts = AnswerView().extend(content, 1).end(2, complete=True).rendered()
    return {kind: BeautifulSoup(html, "html.parser") for kind, html, _ in parts}


def with_marks(text_with_places):
    """The text's HTML, given a place at each ^, with ^ for each mark that it shows."""
    pieces = text_with_places.split("^")
    places = [len("".join(pieces[:n])) for n in range(1, len(pieces))]
    html = page(Text("".join(pieces)), *(Source(1, A, at=at) for at in places))["text"]
    for mark in html.select("sup:has(a[data-source])"):
        assert not mark.text
        mark.replace_with("^")
    return str(html)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("Tea^ is hot", "Tea^ is hot"),
        ("Tea is hot^. So", "Tea is hot.^ So"),
        ("Wow!^ So", "Wow!^ So"),
        ("A **bo^ld** word", "A **bold**^ word"),
        ("A **very^ bold** word", "A **very^ bold** word"),
        ("- one\n^- two\n- ^three", "- one^\n- two^\n- three"),
        ("1. one\n2^. two", "1. one^\n2. two"),
        ("See https://c.exa^mple/d now", "See <https://c.example/d>^ now"),
        ("See ([c](https://c.example))^.", "See ([c](https://c.example)).^"),
        ("|a|b|\n|-|-|\n|c^|d |^\n", "|a|b|\n|-|-|\n|c^|d^ |\n"),
        (
            "|a|b|\n|-|-|\n| 20 | 2.9%^ |\n| 21 | 3^ |",
            "|a|b|\n|-|-|\n|20|2.9%^|\n|21|3^|",
        ),
        ("So:\n- 2023: $499^\n- 2024", "So:\n- 2023: $499^\n- 2024"),
        ("茶是热的^。所以", "茶是热的^。所以"),
        ("It costs $5^ or $6^ now", "It costs $5^ or $6^ now"),
        ("```\na^ b\n```^\nSo", "```\na b\n```\nSo"),
        ("Run `a^ b` now", "Run `a b` now"),
        ("So $a^ + b$ it is", "So $a + b$ it is"),
        (
            "See [the^ docs](https://c.example) now",
            "See [the docs](https://c.example) now",
        ),
    ],
)
def test_a_mark_breaks_no_markup(given, shown):
    assert with_marks(given) == str(BeautifulSoup(render(shown), "html.parser"))


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("Tea[2].", [B]),
        ("Tea![1][2] and [2, 1] and 【2】", ["A", B, B, "A", B]),
        ("[2] starts it, and it ends [2]", [B, B]),
        ("**Tea[2]**s", [B]),
        ("https://c.example/?a[1]=2", ["https://c.example/?a%5B1%5D=2"]),
        ("[Tea][1]\n\n[1]: https://c.example", ["https://c.example"] * 2),
        ("Tea [3] and [2, 3]", [B]),
        ("`a[1]` and\n```\nb[2]\n```\n\n    c[1]\n", []),
        ("$a[1]$ and $$b[2]$$", []),
        (
            "[2](https://c.example) and [[2]](https://c.example)",
            ["https://c.example"] * 2,
        ),
    ],
)
def test_a_number_in_prose_links_to_its_source_and_keeps_its_characters(text, linked):
    html = page(*NUMBERED, Text(text))["text"]
    encoded = "https://a.example/x_%281%29?q=a%7Cb"
    assert [a["href"].replace(encoded, "A") for a in html.select("a")] == linked
    assert html.text == BeautifulSoup(render(text), "html.parser").text


def test_a_number_is_not_linked_to_a_source_that_has_its_own_place():
    html = page(Text("It says [1]. So"), Source(1, B, at=2))["text"]
    assert [a.get("data-source") for a in html.select("a")] == ["1"]


def test_places_count_through_all_text_parts_and_reach_finished_ones():
    content = [Text("One two"), Search("q\n"), Reasoning("Hm"), Text("three four")]
    sources = [Source(1, A, at=3), Source(2, B, at=12)]
    parts = AnswerView().extend(content, 1).extend(sources, 2).rendered()
    before = [
        a.parent.previous_sibling
        for _, html, _ in parts
        for a in BeautifulSoup(html, "html.parser").select("a[data-source]")
    ]
    assert before == ["One", "three"]
    copied = join_answers([Answer(content + sources, is_cut=False)])
    assert copied == "One[1] two\n\nthree[2] four"


def test_only_web_addresses_are_links_and_titles_stay_text():
    sources = [
        Source(1, "javascript:alert(1)", "Script"),
        Source(2, "mailto:a@b.example"),
        Source(3, "//c.example"),
        Source(4, B),
        Source(4, B, "<img src=x> [*B*]", at=1),
    ]
    shown = page(Text("A [1][2][3]"), *sources)
    assert [a["href"] for html in shown.values() for a in html.select("a")] == [B, B]
    assert [(li["value"], li.text) for li in shown["sources"].select("li")] == [
        ("1", "Script"),
        ("2", "mailto:a@b.example"),
        ("3", "//c.example"),
        ("4", "<img src=x> [*B*] b.example"),
    ]
    last = BeautifulSoup(render(as_markdown(sources)), "html.parser").select("a")[-1]
    assert (last.text, last["href"]) == ("<img src=x> (*B*)", B)


def test_a_copy_has_no_marks_in_code_or_formulas():
    pieces = [
        "It is $5 ",
        "or $6 ",
        "`a ",
        "b` $c ",
        "d$ \\(e ",
        "f\\)\n$$\ng ",
        "\n$$\nSo",
    ]
    places = accumulate(map(len, pieces))
    content = [*map(Text, pieces), *(Source(1, B, at=at) for at in places)]
    copied = join_answers([Answer(fold(content), is_cut=False)])
    assert copied == "It is $5[1] or $6[1] `a b` $c d$ \\(e f\\)\n$$\ng \n$$\nSo[1]"


def test_a_late_source_has_only_the_text_since_the_last_mark_parsed_again(monkeypatch):
    parsed, extend = [], View.extend
    monkeypatch.setattr(View, "extend", lambda v, t: parsed.append(t) or extend(v, t))
    view, line = AnswerView(), "- A line of words\n"
    for count in range(1, 51):
        view = view.extend([Text(line)], 1).extend(
            [Source(1, B, at=count * len(line))], 2
        )
    assert "".join(parsed).count("line") <= 2 * 50


WORDS = ["a", "b ", "**", "\n", "\n\n", "- ", "`", "```", "[", "1", "]", "[1]", "[2]"]
WORDS += ["(", ")", ":", " ", "|", "$", "茶", "!", ",", "](u)"]
DELTAS = st.one_of(
    *[st.sampled_from(WORDS).map(Text)] * 5,
    st.just(Search("q\n")),
    st.builds(Source, st.integers(1, 2), st.just(B), at=st.none() | st.integers(0, 30)),
)


@given(st.lists(DELTAS, max_size=25), st.booleans())
@example([Text("a"), Text("\n"), Source(1, B, at=3), Text("**")], True)
@examples(400)
def test_the_page_is_the_same_however_text_and_sources_arrive(deltas, complete):
    view = AnswerView()
    for count, delta in enumerate(deltas, 1):
        view = view.extend([delta], count)
        assert view.rendered() == AnswerView().extend(deltas[:count], 1).rendered()
    stored = AnswerView().extend(fold(deltas), 1)
    ended = view.end(99, complete=complete).rendered()
    assert ended == stored.end(99, complete=complete).rendered()
    assert not any("\ufff9" in html or "&lt;sup" in html for _, html, _ in ended)
