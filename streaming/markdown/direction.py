"""Which way a text runs, by most of its letters.

A browser's `dir="auto"` goes by the first letter alone, and Arabic or Hebrew
about software often opens with a Latin word.
"""

import re
from typing import Literal, NamedTuple

from streaming import limits

from .characters import RIGHT_TO_LEFT
from .tree import Element, Link, Node

_WORD = re.compile(
    rf"(?P<rtl>(?:(?=[^\W\d_])[{RIGHT_TO_LEFT}])+)|[^\W\d_{RIGHT_TO_LEFT}]+"
)
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
# An entity, or the decoded address of an autolink, may stand for such a letter too.
_ANY_RTL = re.compile(rf"[{RIGHT_TO_LEFT}]|&#|<[\w+.-]++:")
_NOT_PROSE = frozenset({"code", "kbd", "math"})
_LATEX = (("class", "latex"),)


class _Letters(NamedTuple):
    """A count of letters, to which that of later text can be added."""

    first: str = ""  # the first few: `r` or `l`, in capitals where a word starts
    lead: int = 0  # by how many the right-to-left letters are ahead
    word_lead: int = 0
    any_rtl: bool = False

    @classmethod
    def of(cls, kinds: str) -> "_Letters":
        words = kinds.count("R")
        letters = words + kinds.count("r")
        first = kinds[: limits.DIRECTION_LETTERS]
        return cls(first, 2 * letters - len(kinds), words - kinds.count("L"), words > 0)

    def plus(self, later: "_Letters") -> "_Letters":
        return _Letters(
            (self.first + later.first)[: limits.DIRECTION_LETTERS],
            self.lead + later.lead,
            self.word_lead + later.word_lead,
            self.any_rtl or later.any_rtl,
        )

    @property
    def opens_rtl(self) -> bool:
        return self.first.startswith("R")

    @property
    def is_rtl(self) -> bool:
        # One long Latin name must not turn a short question round.
        return self.lead > 0 or (self.opens_rtl and self.word_lead >= 0)


_NONE = _Letters()


def text_direction(text: str) -> Literal["ltr", "rtl"]:
    """The `dir` for a plain text. Addresses and code in backticks do not count."""
    prose = _ADDRESS.sub("", _CODE.sub("", text[: limits.DIRECTION_CHARS]))
    return "rtl" if _count_text(prose).is_rtl else "ltr"


def may_hold_rtl(source: str) -> bool:
    """Whether markdown is worth counting. Most has no right-to-left letter at all."""
    return bool(_ANY_RTL.search(source))


def undirected(block: Element, *, outer: bool) -> Element:
    """As `directed`, for a block that surely has no right-to-left letter."""
    return _with_dir(block, "auto") if outer else block


def directed(block: Element, *, outer: bool, growing: bool) -> Element:
    """The block with its `dir`. An inner one has none unless it runs right to left.

    A change sends the block again, so a growing one goes by its first letters.
    """
    letters = _count_children(block)
    if growing and letters.any_rtl:
        letters = _Letters.of(letters.first)
    if letters.is_rtl:
        return _with_dir(block, "rtl")
    if outer and letters.opens_rtl:
        return _with_dir(block, "ltr")
    return undirected(block, outer=outer)


def _with_dir(block: Element, direction: str) -> Element:
    return Element(block.tag, (*block.attrs, ("dir", direction)), block.last)


def may_turn(block: Element) -> bool:
    """Whether more left-to-right words could change the block's direction."""
    return _count_children(block).any_rtl


def _count_children(parent: Element) -> _Letters:
    """Each link remembers the count so far, so frozen nodes are read only once."""
    uncounted: list[Link] = []
    link = parent.last
    while link is not None and link.memo is None:
        uncounted.append(link)
        link = link.before
    letters: _Letters = link.memo if link else _NONE
    for link in reversed(uncounted):
        more = _count(link.node)
        link.memo = letters = letters.plus(more) if more.first else letters
    return letters


def _count(node: Node) -> _Letters:
    if isinstance(node, str):
        return _count_text(node)
    if node.tag in _NOT_PROSE or node.attrs == _LATEX or _is_bare_link(node):
        return _NONE
    return _count_children(node)


def _is_bare_link(node: Element) -> bool:
    label = node.last.node if node.tag == "a" and node.last else None
    return isinstance(label, str) and bool(_ADDRESS.match(label))


def _count_text(text: str) -> _Letters:
    kinds = "".join(map(_kinds, _WORD.finditer(text)))
    return _Letters.of(kinds) if kinds else _NONE


def _kinds(word: re.Match[str]) -> str:
    return (("r" if word["rtl"] else "l") * len(word[0])).capitalize()
