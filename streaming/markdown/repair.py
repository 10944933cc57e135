"""What to do with an unfinished end: close what is open, hold back what is unclear.

The inline rules here run after markdown-it's own have declined, so they see
only openers that really are unmatched.
"""

import re

from markdown_it.rules_inline import backtick
from markdown_it.rules_inline.state_inline import Delimiter

from streaming import limits

from . import details
from .characters import CJK, ELIDED
from .scanner import Edge, Scanner

_CONTAINERS = r"(?:[ \t>*+-]|\d{1,9}[.)]|\[\^[^\s\]]+\]:)*+"
# Every start of an unclear line is unclear too, so a clear line stays clear, and
# what comes before it can be frozen.
_UNCLEAR_LINE = re.compile(
    rf"""{_CONTAINERS}(?:
        \d{{1,9}}                       # a list number before its dot
      | [ \t\#*_=~`|:-]*+               # a rule, underline, table rule or fence
      | \[(?:[ xX](?:\][ \t]*)?)?       # a task's box
      | `{{3,}}+[^`]* | ~{{3}}.*        # a fence and its language
      | \[\^[^\s\]]*\]?                 # a footnote's label
      | {details.HALF_TYPED_LINE}
    )""",
    re.VERBOSE,
)
# A short cell and a pipe, as in a table with no outer pipes.
_FIRST_CELL = re.compile(rf"[^|`$\\{ELIDED}]{{1,40}}(?= \|)")
# Fewer dashes may be the first column of a table's rule.
_RULE = re.compile(r"={3,}|-{16,}")
_LONE_UNDERLINE = re.compile(r"(\n[ \t>]*)(--?|==?)[ \t]*\Z")
_DEFINITION = re.compile(r"""\[[^\[\]]+\]:\s*+(?:<.*|[!-~]*+\s*+(?:["'(].*)?)\Z""")
_URL_PREFIX = re.compile(r"(?<![A-Za-z0-9'’/.@-])(?:h|ht|htt|https?(?::/?)?|w{1,3})\Z")
_HALF_TYPED = re.compile(
    r"""(?: \\ | &\#?[A-Za-z0-9]{0,31} | (?<!\w)!
          | <(?:[A-Za-z]{1,6}|/[A-Za-z]{0,7}|br[ ]?/?)?
          | <(?:[A-Za-z]+:[^\s<>]*|[\w.+-]+@[\w.-]*) )\Z""",
    re.VERBOSE,
)
_LABEL = r"(?:[^\[\]\n]|\[[^\[\]\n]*+\]?)*+"
_OPEN_LABEL = re.compile(rf"!?\[{_LABEL}(?:\](?:\[[\w -]*)?)?\Z")
_OPEN_TARGET = re.compile(
    rf"""!?\[({_LABEL})\]\(\s*+(?:<[^>]*+>?|\S*+)(?:\s+(?:["'(].*)?)?\Z"""
)
_EMPHASIS_START = re.compile(rf"[^\W_]|[\"'“‘(\[`$\\«{CJK}]")
_STARRED_NAMES = ("*args", "**kwargs")
_STARRED_NAME = re.compile(r"(?:\*args|\*\*kwargs)\b")


def without_unclear_line(source: str) -> str:
    """Drop the unfinished line while it does not yet say which block it is."""
    start = source.rfind("\n") + 1
    return source[:start] if _UNCLEAR_LINE.fullmatch(source, start) else source


def is_surely_rule(line: str) -> bool:
    """Whether an unclear line is too long to be anything but an underline or a rule."""
    return bool(_RULE.fullmatch(line))


def without_half_underline(source: str) -> str:
    """Keep the `-` at which an answer was stopped from making a heading."""
    return _LONE_UNDERLINE.sub(rf"\1{ELIDED}\2", source)


def without_unclear_block(paragraph: str, *, line_ended: bool) -> str:
    """Drop a last line that may yet be a table header or a link definition."""
    start = paragraph.rfind("\n") + 1
    if len(paragraph) - start > limits.LOOKAHEAD_CHARS:
        return paragraph
    defines = not line_ended and _DEFINITION.match(paragraph) and start == 0
    if defines or paragraph.startswith("|", start):
        return paragraph[:start].rstrip()
    # The first cell is on the page already, and words must not come and go.
    cell = _FIRST_CELL.match(paragraph, start)
    return paragraph[: cell.end()].rstrip() if cell else paragraph


def without_url_prefix(text: str) -> str:
    """Drop a last word that may be the start of `https://` or `www.`."""
    match = _URL_PREFIX.search(text, max(0, len(text) - len("https:/")))
    return text[: match.start()] if match else text


def code_span(state: Scanner, silent: bool) -> bool:
    start, tokens = state.pos, len(state.tokens)
    if not backtick(state, silent):
        return False
    if silent or len(state.tokens) > tokens:
        return True
    state.undecided = min(state.undecided, start)
    code = state.src[state.pos :].rstrip("`").removeprefix(" ")
    if (
        not state.is_open(silent)
        or "\n" in code
        or not (code or state.is_growing(silent))
    ):
        return True
    state.pending = state.pending[: start - state.pos]
    if code:
        state.push("code_inline", "code", 0).content = code
    return state.hold()


def half_typed(state: Scanner, silent: bool) -> bool:
    """An escape, entity, image mark or tag that its next character will decide."""
    if state.src[state.pos] not in "\\&!<" or not state.is_growing(silent):
        return False
    return bool(_HALF_TYPED.match(state.src, state.pos)) and state.hold()


def open_link(state: Scanner, silent: bool) -> bool:
    if silent or state.level or state.src[state.pos] not in "![" or state.is_swamped:
        return False
    if target := _OPEN_TARGET.match(state.src, state.pos):
        state.note_undecided(silent)
        if not state.is_growing(silent):
            return False
        state.push_span("a", *target.span(1))
        return state.hold()
    if not _OPEN_LABEL.match(state.src, state.pos):
        return False
    state.note_undecided(silent)
    indexes = state.pos > 0 and re.match(
        r"[A-Za-z0-9]\[[^^]", state.src[state.pos - 1 :]
    )
    short = state.posMax - state.pos <= limits.HOLD_CHARS
    return state.is_growing(silent) and short and not indexes and state.hold()


def unmatched_openers(state: Scanner) -> list[int]:
    """Indexes of the delimiters that later text could still close."""
    found, inside = [], -1
    for index, delimiter in enumerate(state.delimiters):
        if delimiter.end >= 0:
            inside = max(inside, delimiter.end)
        elif delimiter.open and index > inside:
            found.append(index)
    return found


def close_emphasis(state: Scanner) -> None:
    """Close the openers that look meant, and hold back from one that is doubtful."""
    meant = []
    for index in unmatched_openers(state):
        start = state.offsets[index]
        if state.edge is Edge.GROWING and _may_be_starred_name(state.src[start:]):
            _hold_from(state, index)
            break
        if _STARRED_NAME.match(state.src, start):
            continue
        if _is_meant(state.src, start, state.delimiters[index]):
            meant.append(index)
        elif _is_doubtful(state, start, state.delimiters[index]):
            _hold_from(state, index)
            break
    for index in reversed(meant):
        opener = state.delimiters[index]
        state.push("text", "", 0).content = state.tokens[opener.token].content
        opener.end = len(state.delimiters)
        position = len(state.tokens) - 1
        state.delimiters.append(Delimiter(opener.marker, 0, position, -1, False, True))


def _may_be_starred_name(rest: str) -> bool:
    return any(name.startswith(rest) for name in _STARRED_NAMES)


def _is_meant(source: str, start: int, opener: Delimiter) -> bool:
    marker = source[start]
    before, rest = source[start - 1 : start], source[start:].lstrip(marker)
    if before.isascii() and (before.isalnum() or (opener.close and before in ")]")):
        return False  # 512*64, 2**10, f(x)*2
    if opener.length == 1 or marker == "_":
        # These are as often a wildcard, a pointer or a private name.
        if "\n" in rest or not _EMPHASIS_START.match(rest):
            return False
        return marker == "*" and not (opener.close and rest[0].isdigit())
    return True


def _is_doubtful(state: Scanner, start: int, opener: Delimiter) -> bool:
    rest = state.src[start:]
    recent = len(rest) <= limits.DOUBT_CHARS and "\n" not in rest
    return state.edge is Edge.GROWING and recent and not opener.close


def _hold_from(state: Scanner, index: int) -> None:
    first = state.delimiters[index].token
    del state.delimiters[index:], state.tokens[first:]
    # Links keep delimiters of their own, which point into the tokens.
    for meta in filter(None, state.tokens_meta):
        meta["delimiters"][:] = [d for d in meta["delimiters"] if d.token < first]
    state.held = True
