"""Fences inside a `markdown` fence, where models seldom make the outer one longer."""

import re
from collections.abc import Iterator

from markdown_it import rules_block
from markdown_it.token import Token

from streaming import limits

from .block_state import BlockState
from .characters import ELIDED

_MARKDOWN = re.compile(r"\s*(?:markdown|mdx?|gfm|[rq]md)(?![\w-])", re.IGNORECASE)
_FENCE = re.compile(r"(?P<marks>`{3,}+(?=[^`]*\Z)|~{3,}+)[ \t]*(?P<info>.*)")
_BARE_FENCE = re.compile(r"[ \t>]*(?:`{3,}|~{3,})[ \t]*")
_INSTRUCTION = re.compile(r"##|\d+\. |.*\.\Z")  # a heading, a step or a sentence
_COMMAND_START = re.compile(r"[a-z$./{]")


def fence(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """As markdown-it's, but in markdown an inner fence takes the next closer.

    The token's `inner` has, for each line where parsing can resume, the lines
    that opened the inner fences around it.
    """
    if not rules_block.fence(state, line, end, silent):
        return False
    if not silent and _MARKDOWN.match(state.tokens[-1].info):
        _extend(state, state.tokens[-1], line, end)
    return True


def last_resumable(token: Token, line: int) -> int:
    """The last line up to `line` whose meaning does not hang on the one before."""
    if "inner" not in token.meta:
        return line
    return max((number for number in token.meta["inner"] if number <= line), default=-1)


def reopenings(token: Token, line: int, source: list[str]) -> list[str]:
    """Lines that open the inner fences around `line` again, and are not shown."""
    openers = token.meta["inner"][line] if "inner" in token.meta else ()
    return [source[opener].removesuffix(ELIDED) + ELIDED for opener in openers]


def is_reopening(line: str) -> bool:
    return line.endswith(ELIDED) and bool(_FENCE.match(line.lstrip(" \t")))


def closes(line: str, token: Token) -> bool:
    return bool(_BARE_FENCE.fullmatch(line)) and token.markup in line


def is_left_open(token: Token) -> bool:
    """Whether this is a `markdown` fence that no line has closed."""
    return "left_open" in token.meta


def with_outer_closer(text: str, token: Token) -> str:
    """Mend a complete text that ends in `token`, a `markdown` fence left open."""
    lines = text.split("\n")
    if inner := token.meta["left_open"]:
        # What passed for an opener was the closer. A longer one is not in doubt.
        if _BARE_FENCE.fullmatch(lines[inner[0]]):
            lines[inner[0]] = lines[inner[0]].rstrip(" \t") + token.markup[0]
        return "\n".join(lines)
    # The last closer was meant for the outer fence as well.
    for number in reversed(range(len(lines))):
        if _BARE_FENCE.fullmatch(lines[number]):
            return "\n".join(lines[: number + 1] + lines[number:])
    return text


def _extend(state: BlockState, token: Token, first: int, end: int) -> None:
    inner: tuple[int, ...] = ()
    token.meta["inner"] = {}
    stop, closed = first + 1, False
    for line in _lines(state, first + 1, end):
        marks = not state.is_code_block(line) and _FENCE.fullmatch(state.text(line))
        if not (marks and marks["marks"].startswith(token.markup)):
            token.meta["inner"][line] = inner
        elif marks["info"] or (not inner and _opens(state, first, line, end)):
            inner = (*inner, line)[: limits.INNER_FENCES]
        elif inner:
            inner = inner[:-1]
        else:
            closed = True
            break
        stop = line + 1
    state.line = stop + closed
    token.map = [first, state.line]
    token.content = state.getLines(first + 1, stop, state.sCount[first], True)
    if not closed:
        token.meta["left_open"] = inner


def _lines(state: BlockState, start: int, end: int) -> Iterator[int]:
    """The lines up to the end of the container."""
    for line in range(start, end):
        if not (state.isEmpty(line) or state.is_inside(line, end)):
            return
        yield line


def _opens(state: BlockState, first: int, line: int, end: int) -> bool:
    """Whether a fence with no language begins an example, judged by its neighbours."""
    if len(state.text(line).rstrip()) > len("```"):  # its author knows how to nest
        return False
    if not state.is_inside(line + 1, end):
        return False
    before, after = state.text(line - 1).rstrip(" \t"), state.text(line + 1)
    if after.startswith(("```", "~~~")):
        return False
    if state.sCount[line] > state.sCount[first]:
        return True
    if ELIDED in before or _is_long(state, line - 1):  # it may have been frozen
        return False
    if not before or before.endswith((":", "：", ":**")):
        return True
    return bool(_INSTRUCTION.match(before) and _COMMAND_START.match(after))


def _is_long(state: BlockState, line: int) -> bool:
    start = state.src.rfind("\n", 0, state.eMarks[line]) + 1
    return state.eMarks[line] - start > limits.HIGHLIGHT_LINE_CHARS
