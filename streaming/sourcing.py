"""Numbering an answer's sources, as its provider names them or its text cites them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from streaming import limits
from streaming.deltas import Content, LeftOut, Source
from streaming.events import Citation
from streaming.mark_places import CITED, CITED_CHARS, numbers_in
from streaming.remedies import Remedy
from streaming.text import storable

_CITED_APART = re.compile(rf"(?<![A-Za-z0-9_]){CITED.pattern}")  # and so not `items[1]`


def tidy_source(number: int, url: str, title: str) -> Source:
    """Half an address leads somewhere else, so an endless one is no link at all."""
    url = storable(url).strip()
    if len(url) > limits.URL_CHARS:
        url = f"…{url[: limits.SOURCE_TITLE_CHARS]}"
    title = " ".join(storable(title[: limits.SOURCE_TITLE_CHARS]).split())
    return Source(number, url, title)


class Sourcing:
    """For one generation. Nothing that it has given once comes again."""

    def __init__(self, of_turn: Sequence[Source], earlier: Sequence[Source]) -> None:
        self._of_turn = of_turn
        self._earlier = {source.number: source for source in earlier}
        self._given: set[Source] = set()
        self._numbers: dict[str, int] = {}  # by URL
        self._text_end = " "
        self._has_surplus = False

    def opening(self) -> Iterator[Source]:
        """What earlier rounds have found, so that a turn's last answer lists it all."""
        for source in self._of_turn:
            yield from self._give(replace(source, at=None))

    def named(self, citation: Citation, text_chars: int) -> Iterator[Source]:
        source = tidy_source(citation.number, citation.url, citation.title)
        if not source.url:
            return
        next_number = max(self._numbers.values(), default=0) + 1
        number = citation.number or self._numbers.get(source.url, next_number)
        back = citation.chars_back
        at = None if back is None else max(0, text_chars - back)
        yield from self._give(replace(source, number=number, at=at))

    def cited_in(self, more_text: str) -> Iterator[Source]:
        """An earlier turn's source is listed only if this answer cites it."""
        if not self._earlier:
            return
        text = self._text_end + more_text
        # From 1, since the first character is kept only to be looked back at.
        cited_now = _CITED_APART.findall(text, 1)
        self._text_end = text[-CITED_CHARS:]
        for cited in cited_now:
            for number in numbers_in(cited):
                source = self._earlier.pop(number, None)
                if source and number not in self._numbers.values():
                    yield from self._give(source)

    def closing(self) -> Iterator[Content]:
        """Only now, since a notice would split the text."""
        if self._has_surplus:
            yield LeftOut((Remedy.SURPLUS_SOURCES.value,))

    def _give(self, source: Source) -> Iterator[Source]:
        if source in self._given:
            return
        is_full = len(self._numbers) >= limits.SOURCES
        is_new = source.url not in self._numbers
        if (is_full and is_new) or len(self._given) >= limits.SOURCE_MARKS:
            self._has_surplus = True
            return
        self._given.add(source)
        self._numbers.setdefault(source.url, source.number)
        yield source
