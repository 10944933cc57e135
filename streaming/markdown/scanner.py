"""The state of one inline parse, with what repair and freezing need to know."""

import re
from enum import Enum, auto

from markdown_it import MarkdownIt
from markdown_it.common.utils import isMdAsciiPunct, isPunctChar, isWhiteSpace
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Scanned
from markdown_it.token import Token

from streaming import limits

from .characters import CJK
from .definitions import Definitions

_CJK = re.compile(f"[{CJK}]")
_LINE_END = re.compile(r"[ \t]*\n|\Z")
# CommonMark would pair the signs in `2*3*4` or `a*b + c*d`, and so lose them.
_PRODUCT = re.compile(
    r"""(?<=[A-Za-z0-9)\]]) \*\*? [0-9]
      | (?: (?<=[0-9)\]]) | (?<=(?<![A-Za-z])[A-Za-z]) ) \* [A-Za-z(]""",
    re.VERBOSE,
)
# CommonMark would not close `**Note:**text` or `**C++**is`.
_CLOSER_AFTER_SIGN = re.compile(
    r"""(?:(?<=[^\s(\[][:.,;!?+#%)\]`"”’])|(?<=</sup>))\*\*"""
)


class Edge(Enum):
    """What lies beyond the end of a text."""

    CLOSED = auto()  # nothing: the author ended it
    GROWING = auto()  # more is coming: close what is open, hold back what is unclear
    BROKEN = auto()  # it was cut off: close what is open, hold nothing back


class Scanner(StateInline):
    def __init__(
        self,
        source: str,
        parser: MarkdownIt,
        edge: Edge,
        definitions: Definitions | None,
        in_cell: bool,
    ) -> None:
        env = {"references": definitions.links} if definitions else {}
        super().__init__(source, parser, env, [])
        self.edge = edge
        self.definitions = definitions
        self.in_cell = in_cell
        self.held = False  # whether something was held back
        self.undecided = len(source)  # the first opener that later text may close
        self.runs: list[tuple[int, int]] = []  # text outside links, if only empty
        self.unclosed: set[int] = set()  # brackets whose partner was sought in vain
        self.offsets: list[int] = []  # the source position of each outer delimiter

    @property
    def is_swamped(self) -> bool:
        """Whether so many brackets never close that links are no longer sought."""
        return len(self.unclosed) >= limits.OPEN_MARKS

    def is_open(self, silent: bool) -> bool:
        """Whether the current rule may treat the end of the text as unfinished."""
        return self.edge is not Edge.CLOSED and not silent and self.level == 0

    def is_growing(self, silent: bool) -> bool:
        return self.edge is Edge.GROWING and not silent and self.level == 0

    def note_undecided(self, silent: bool) -> None:
        if not silent:
            self.undecided = min(self.undecided, self.pos)

    def hold(self) -> bool:
        """Show nothing from here on."""
        self.pos, self.held = self.posMax, True
        return True

    def keep(self, silent: bool, text: str) -> bool:
        """Show `text`, which comes next in the source, as it is."""
        if not silent:
            self.append_pending(text)
        self.pos += len(text)
        return True

    def push_span(self, tag: str, start: int, end: int) -> Token:
        """Add an element around a part of the source. A link has no address yet."""
        limit = self.posMax
        self.pos, self.posMax = start, end
        opener = self.push(f"{tag}_open", tag, 1)
        self.linkLevel += tag == "a"
        self.md.inline.tokenize(self)
        self.linkLevel -= tag == "a"
        self.push(f"{tag}_close", tag, -1)
        self.posMax = limit
        return opener

    def fills_line(self, end: int) -> bool:
        """Whether the source from here to `end` has a line to itself."""
        before = self.src[self.src.rfind("\n", 0, self.pos) + 1 : self.pos]
        alone = not before.strip(" \t") and _LINE_END.match(self.src, end)
        return bool(alone) and not self.in_cell

    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:  # noqa: N802, N803
        """CommonMark's flanking rule, but for CJK text, products and bold labels."""
        end = start
        while end < self.posMax and self.src[end] == self.src[start]:
            end += 1
        before = self.src[start - 1] if start else " "
        after = self.src[end] if end < self.posMax else " "
        cjk = canSplitWord and bool(_CJK.match(before) or _CJK.match(after))
        left, right = _flanks(after, before, cjk), _flanks(before, after, cjk)
        opens = left and (canSplitWord or not right or _is_punctuation(before))
        closes = right and (canSplitWord or not left or _is_punctuation(after))
        if _PRODUCT.match(self.src, start):
            opens, closes = False, closes and not (before + after).isdigit()
        elif _CLOSER_AFTER_SIGN.match(self.src, start):
            closes = True
        if self.level == 0:
            count = (end - start) // 2 if self.src[start] == "~" else end - start
            self.offsets += [start] * count
        return Scanned(opens, closes, end - start)


def _flanks(inner: str, outer: str, cjk: bool) -> bool:
    if isWhiteSpace(ord(inner)):
        return False
    return (
        cjk
        or not _is_punctuation(inner)
        or isWhiteSpace(ord(outer))
        or _is_punctuation(outer)
    )


def _is_punctuation(character: str) -> bool:
    return isMdAsciiPunct(ord(character)) or isPunctChar(character)
