"""Files as a model reads them: passages, under the numbers of their pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from html import escape
from pathlib import Path
from typing import NamedTuple

from streaming import limits

_SCAN = "(This page is a picture, which is attached.)\n"
_UNSEEN_SCAN = "(This page is a picture, which cannot be shown to you.)\n"
_OMITTED = "\n[...]\n"


class Unit(StrEnum):
    """What a file is counted in. The values are stored."""

    PAGE = "page"
    SLIDE = "slide"
    PART = "part"  # about a page, of a file that has none
    TILE = "tile"  # of an image


class Passage(NamedTuple):
    number: int  # in its file, from 0
    page: int  # from 1
    per_page: int  # how many passages its page has
    text: str
    picture: Path | None = None  # of its page
    is_scan: bool = False  # then the page is given only if its picture is

    @property
    def tokens(self) -> int:
        return tokens_in(self.text) + (limits.IMAGE_TOKENS if self.picture else 0)


@dataclass(frozen=True)
class Document:
    id: str
    name: str
    unit: Unit
    page_count: int
    passage_count: int
    passages: Sequence[Passage] = ()  # those that are at hand, in order
    is_the_projects: bool = False
    caveats: Sequence[
        Sequence[str]
    ] = ()  # what reading it left out: a kind and a detail

    @property
    def is_at_hand(self) -> bool:
        return len(self.passages) == self.passage_count

    @property
    def tokens(self) -> int:
        return self.tag_tokens + sum(passage.tokens for passage in self.passages)

    @property
    def tag_tokens(self) -> int:
        return tokens_in(self.opening(is_whole=False) + CLOSING)

    def opening(self, *, is_whole: bool) -> str:
        size = "" if is_whole else f' pages="{self.page_count}" shown="in part"'
        gaps = "; ".join(" ".join(caveat).strip() for caveat in self.caveats)
        lacks = f' not_included="{escape(gaps)}"' if gaps else ""
        return f'<file name="{escape(self.name)}"{size}{lacks}>\n'

    def quote(self, passages: Sequence[Passage]) -> str:
        is_whole = len(passages) == self.passage_count
        text = "".join(self.pieces(passages, is_whole=is_whole))
        return self.opening(is_whole=is_whole) + text + CLOSING

    def pieces(self, passages: Iterable[Passage], *, is_whole: bool) -> list[str]:
        """Each passage, after what says where it is. A whole text stays as it was."""
        if is_whole and self.unit is Unit.PART:
            return [passage.text for passage in passages]
        pieces, last = [], None
        for passage in passages:
            lead = ""
            if last is None or passage.page != last.page:
                lead = ("\n\n" if last else "") + page_heading(self.unit, passage.page)
            elif passage.number != last.number + 1:
                lead = _OMITTED
            if passage.is_scan:
                lead += _SCAN if passage.picture else _UNSEEN_SCAN
            pieces.append(lead + passage.text)
            last = passage
        return pieces


CLOSING = "\n</file>"


def page_heading(unit: Unit, number: int) -> str:
    return f"[{unit} {number}]\n"


def tokens_in(passage: str) -> int:
    """With room for a page's heading."""
    return len(passage.encode()) // limits.BYTES_PER_TOKEN + limits.TURN_TOKENS
