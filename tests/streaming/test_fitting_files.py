"""What gives way, and in what order, when files and results do not fit."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streaming import limits, ranges
from streaming.documents import Document, Passage, Unit
from streaming.library import Hit, Library
from streaming.prompt import Prompt
from streaming.talk import Exchange, Turn
from streaming.tools.base import Quote, Result, Tool

READ = Tool("read_file", "Reads.", {}, True, None)


def document(name, pages, **more):
    """A page is one passage of about 300 tokens."""
    passages = [
        Passage(n, n + 1, 1, f"<{name}{n + 1}>".ljust(900, ".")) for n in range(pages)
    ]
    return Document(name, name, Unit.PAGE, pages, pages, passages, **more)


def talk(count, *file_ids):
    first = [Turn("user", "First", file_ids=file_ids), Turn("assistant", "Read.")]
    return first + [Turn(role, "x" * 900) for role in ["user", "assistant"] * count]


def prompt(*documents, history=(), results=(), hits=(), tools=()):
    rounds = [
        Turn("assistant", "", exchanges=[Exchange("1", "read_file", {}, result)])
        for result in results
    ]
    library = Library(documents, hits, tools)
    return Prompt("m", [Turn("user", "Why?"), *rounds], history, library=library)


def sent(fitted):
    return "".join(turn.whole_text for turn in fitted.turns())


def test_old_talk_goes_before_a_file_which_then_opens_the_prompt():
    fitted = prompt(document("a", 20), history=talk(10, "a")).within(7000)
    assert (fitted.trimmed, len(fitted.history)) == (True, 2)
    assert fitted.turns()[0].text.startswith('<file name="a">\n[page 1]\n<a1>')
    assert [(it.pages, it.missing) for it in fitted.portions()] == [([[1, 20]], [])]


def test_a_file_that_fits_stays_with_its_message_after_the_projects():
    files = document("p", 1, is_the_projects=True), document("a", 1)
    history = [*talk(0), *talk(0, "a")]
    turns = prompt(*files, history=history, tools=[READ]).within(7000).turns()
    assert [turn.text[:14] for turn in turns[:3]] == [
        '<file name="p"',
        "Read.",
        '<file name="a"',
    ]


def test_with_no_tools_the_best_passages_come_before_the_opening():
    fitted = prompt(document("a", 100), hits=[Hit("a", 76)], history=talk(5)).within(
        3000
    )
    [portion] = fitted.portions()
    assert (portion.pages, portion.missing) == (
        [[1, 6], [77, 77]],
        [[7, 76], [78, 100]],
    )
    assert (len(fitted.history), fitted.tools) == (2, [])


def test_tools_come_only_with_a_file_that_does_not_fit_and_go_if_refused():
    whole = prompt(document("old", 20), document("new", 20), tools=[READ]).within(
        20_000
    )
    half = whole.within(10_000)
    assert (whole.tools, half.tools) == ([], [READ])
    assert [it.missing for it in half.portions()] == [[[2, 20]], []]
    assert half.without_tools().portions()[0].pages[0][1] > 5


def test_the_oldest_result_is_cut_first_and_its_lost_pages_are_not_counted():
    def pages(first):
        quotes = [
            Quote("a", first + n - 1, first + n, 1, 3000 * (n + 1)) for n in range(3)
        ]
        return Result("r" * 9000, quotes=quotes)

    asked = prompt(document("a", 100), results=[pages(11), pages(21)], tools=[READ])
    fitted = asked.within(5000)
    assert fitted.portions()[0].pages == [[1, 1], [11, 11], [21, 23]]
    assert (fitted.has_cut_results, "characters were cut" in sent(fitted)) == (
        True,
        True,
    )


def test_old_results_are_cut_before_old_talk():
    old = Turn(
        "assistant", "", exchanges=[Exchange("1", "f", {}, Result("r" * 30_000))]
    )
    fitted = prompt(history=[*talk(2), Turn("user", "Look"), old]).within(2000)
    assert (fitted.trimmed, fitted.has_cut_results) == (False, True)


def test_scans_are_given_only_as_pictures_and_only_so_many():
    pages = [Passage(n, n + 1, 1, "", Path(f"{n}.jpg"), True) for n in range(15)]
    files = [Document(name, name, Unit.PAGE, 15, 15, pages) for name in "ab"]
    fitted = prompt(*files).within(10**6)
    assert len(fitted.turns()[0].images) == limits.FILE_PICTURES
    assert [it.unseen for it in fitted.portions()] == [[[6, 15]], []]
    blind = fitted.without_old_images()
    assert [it.missing for it in blind.portions()] == [[[1, 15]]] * 2


def test_halving_ends_with_a_passage_and_spares_a_small_file():
    fitted = prompt(document("a", 400), history=talk(3)).within(10**6)
    for _ in range(limits.FORMS):
        fitted = fitted.halved()
    assert (fitted.halved() is fitted, fitted.portions()[0].pages) == (True, [[1, 1]])
    assert prompt(document("a", 1)).within(0).portions()[0].missing == []


@pytest.mark.parametrize("tools", [(), (READ,)])
@given(
    sizes=st.lists(
        st.tuples(st.integers(1, 40), st.booleans()), min_size=1, max_size=6
    ),
    results=st.lists(st.integers(0, 30_000), max_size=3),
    tokens=st.integers(1500, 30_000),
)
def test_it_fits_and_its_record_is_exactly_what_was_sent(tools, sizes, results, tokens):
    files = [
        document(f"f{at}p", pages, is_the_projects=is_shared)
        for at, (pages, is_shared) in enumerate(sizes)
    ]
    fitted = prompt(
        *files,
        history=talk(4, "f0p"),
        results=[Result("r" * size) for size in results],
        hits=[Hit(file.id, file.passage_count - 1) for file in files],
        tools=tools,
    ).within(tokens)
    assert sum(turn.tokens for turn in fitted.turns()) <= tokens + 40 * len(results)
    text = sent(fitted)
    for file, portion in zip(files, fitted.portions(), strict=True):
        pages = set(range(1, file.page_count + 1))
        found = {page for page in pages if f"<{file.id}{page}>" in text}
        assert ranges.numbers(portion.pages) == found
        assert ranges.numbers(portion.missing) == pages - found
