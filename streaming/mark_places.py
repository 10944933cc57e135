"""Where in an answer's text the marks of its sources go."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from streaming.deltas import Source

CITED_CHARS = 60
# `[2]`, `[1, 3]`, `[1-3]` or `【2】`.
CITED = re.compile(r"[\[【]\d{1,4}(?: ?[,;，、–-] ?\d{1,4}){0,7}[\]】]")
# Not what is escaped, the label of a link, or a definition.
_CITED_IN_PROSE = re.compile(
    rf"(?m)(?<![\\\[])(?!^{CITED.pattern}[:：]){CITED.pattern}(?!\()"
)
_HALF_CITED = re.compile(r"[\[【][\d ,;，、–-]*[\]】]?\Z")
# A mark there would break a list, a rule or a fence.
_WORDLESS_END = re.compile(r"[\s|]*(?:(?:\A|\n)(?:[\s>]*\d{1,9}[.)]?\s*|[\W_]*))?\Z")
# An address, or the label of a reference link, of which the brackets are a part.
_OWNER = re.compile(r"(?:://[^\s)>]*|\[[^\[\]]*[^\W\d][^\[\]]*\])\Z")
_REACH = 200  # of those two
# Nor may it stand inside a word, an address or a run of asterisks.
WORD_CHARS = 2000
_REST_OF_WORD = re.compile(f"[!-{{}}~]{{0,{WORD_CHARS}}}")


class Place(NamedTuple):
    """A number that the model wrote or, if it is empty, a place that it gave."""

    start: int
    end: int
    sources: Mapping[int, Source]  # by their numbers


def numbers_in(cited: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", cited)]


def settled_chars(text: str) -> int:
    """The rest may yet become a citation, or turn out to be none."""
    half = _HALF_CITED.search(text, max(0, len(text) - CITED_CHARS))
    return half.start() if half else len(text)


def given_places(text: str, sources: Iterable[Source]) -> list[Place]:
    """In order, and each at the nearest place where it breaks no markup."""
    places: dict[int, dict[int, Source]] = {}
    for source in sources:
        if source.at is not None:
            at = _nearest(text, source.at)
            places.setdefault(at, {}).setdefault(source.number, source)
    return [Place(at, at, places[at]) for at in sorted(places) if at]


def written_places(text: str, start: int, sources: Iterable[Source]) -> Iterator[Place]:
    known = {source.number: source for source in sources if source.at is None}
    for cited in _CITED_IN_PROSE.finditer(text, start) if known else ():
        meant = {n: known[n] for n in numbers_in(cited[0]) if n in known}
        before = max(0, cited.start() - _REACH), cited.start()
        if meant and not _OWNER.search(text, *before):
            yield Place(*cited.span(), meant)


def _nearest(text: str, at: int) -> int:
    at = min(at, len(text))
    wordless = _WORDLESS_END.search(text, max(0, at - _REACH), at)
    at = wordless.start() if wordless else at
    rest = _REST_OF_WORD.match(text, at)
    return rest.end() if rest and at else at
