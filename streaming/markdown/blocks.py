"""Block structure: markdown-it's rules, changed so that none looks far ahead."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import ParserBlock
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from streaming import limits

from . import lenient
from .characters import CJK, ELIDED
from .rows import alignments, split_row

_MATH_CLOSERS = {"$$": "$$", r"\[": r"\]"}
# Only those that LaTeX allows outside math: the others may be part of a formula.
ENVIRONMENTS = {
    rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}"
    for name in ("align", "equation", "gather", "multline")
    for star in ("", "*")
}
# A definition shows nothing, so `[Alice]: Hello` must not pass for one.
_ADDRESSED = re.compile(r"\[[^\[\]]+\]:[ \t]*+(?:$|[<#]|[!-~]*(?:/|[.:][!-~]))")
_PROSE_START = re.compile(rf"[#>`]|\*\*|[-*] [A-Z*]|\d+\. |[A-Za-z]{{3,}}[ ,:]|[{CJK}]")


@dataclass(slots=True)
class Definitions:
    """What an ended answer defines, and may use before it does."""

    links: dict[str, Any] = field(default_factory=dict)
    notes: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Block:
    kind: str
    token: Token
    start: int  # lines of the source
    end: int
    content: str = ""
    children: list[Block] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Parsed:
    root: Block
    lines: list[str]  # the last is the unfinished one, which may be empty
    columns: dict[tuple[int, int], int]  # where a block starts, by line and level


def parse_blocks(source: str, definitions: Definitions | None = None) -> Parsed:
    """Parse `source`. Only an ended answer has `definitions` to collect."""
    env: dict[str, Any] = {"columns": {}, "complete": definitions is not None}
    if definitions is not None:
        env["references"] = definitions.links
    tokens: list[Token] = []
    _parser().block.parse(source, _parser(), env, tokens)
    if definitions is not None and "footnotes" in env:
        definitions.notes.update(label[1:] for label in env["footnotes"]["refs"])
    return Parsed(_nest(tokens), source.split("\n"), env["columns"])


@cache
def _parser() -> MarkdownIt:
    options = {"html": False, "tasklists": True, "maxNesting": 2 * limits.BLOCK_DEPTH}
    parser = MarkdownIt("commonmark", options)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    ruler = parser.block.ruler
    ruler.disable("html_block")
    ruler.before("code", "enter", _enter)
    ruler.before(
        "reference", "footnote", footnote_def, {"alt": ["paragraph", "reference"]}
    )
    ruler.at("reference", _definition)
    ruler.before("lheading", "rows", _table, {"alt": ["paragraph", "reference"]})
    ruler.before("lheading", "math", _display_math, {"alt": ["paragraph"]})
    ruler.at("lheading", lenient.underlined_heading)
    ruler.after("list", "later number", lenient.later_number, {"alt": ["paragraph"]})
    parser.block.tokenize = _tokenize  # type: ignore[method-assign, assignment]
    ruler.getRules("")  # compiled on first use, which is not safe in two threads
    return parser


def _tokenize(state: StateBlock, line: int, end: int) -> None:
    """Parse a container's blocks; a numbered item's may be indented too little."""
    least = lenient.least_indent(state)
    ParserBlock.tokenize(state.md.block, state, line, end)
    while state.line < end and least <= state.sCount[state.line] < state.blkIndent:
        if not lenient.shallow_block(state, state.line, end):
            break
        ParserBlock.tokenize(state.md.block, state, state.line, end)


def _nest(tokens: list[Token]) -> Block:
    stack = [Block("root", Token("root", "div", 0, level=-1), -1, -1)]
    for token in tokens:
        if token.nesting < 0:
            stack.pop()
        elif token.type == "inline":
            stack[-1].content = token.content
        elif _continues_list(token, stack[-1].children):
            stack.append(stack[-1].children[-1])
            stack[-1].end = (token.map or (0, 0))[1]
        else:
            start, end = token.map or (0, 0)
            block = Block(
                token.type.removesuffix("_open"), token, start, end, token.content
            )
            stack[-1].children.append(block)
            if token.nesting:
                stack.append(block)
    return stack[0]


def _continues_list(token: Token, siblings: list[Block]) -> bool:
    """Bullets are one list, though only some of them are indented too little."""
    if token.type != "bullet_list_open" or not siblings:
        return False
    last = siblings[-1]
    return last.kind == "bullet_list" and last.token.markup == token.markup


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _is_short(state: StateBlock, line: int) -> bool:
    """Whether the line's end may still decide what kind of block it is."""
    start, end = state.bMarks[line] + state.tShift[line], state.eMarks[line]
    return end - start <= limits.LOOKAHEAD_CHARS and state.src[start] != ELIDED


def _is_finished(state: StateBlock, line: int) -> bool:
    return state.eMarks[line] < len(state.src)


def _push(state: StateBlock, kind: str, start: int, end: int, content: str) -> Token:
    token = state.push(kind, "p", 0)
    token.map, token.content = [start, end], content
    state.line = end
    return token


def _enter(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Note the column of every block, and stop nesting at the limit."""
    start = state.bMarks[line] + state.tShift[line]
    column = start - state.eMarks[line - 1] - 1 if line else start
    state.env["columns"][line, state.level] = column
    if state.level < limits.BLOCK_DEPTH:
        return False
    _push(state, "plain", line, line + 1, _text(state, line))
    return True


def _definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if not (_is_short(state, line) and _is_finished(state, line)):
        return False
    if not _ADDRESSED.match(_text(state, line)):
        return False
    line_max = state.lineMax
    reach = limits.DEFINITION_LINES if state.env["complete"] else 1
    state.lineMax = min(line_max, line + reach)
    found = rules_block.reference(state, line, end, silent)
    state.lineMax = line_max
    if found and not silent:  # a block with nothing to show, after which to freeze
        _push(state, "definition", line, state.line, "")
    return found


def _table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """As markdown-it's, but rows stay whole: padding short ones is quadratic."""
    if not _is_header(state, line, end):
        return False
    if silent:
        return True
    parent, state.parentType = state.parentType, "table"
    stop = line + 2
    while stop < end and _is_row(state, stop, end):
        stop += 1
    state.parentType = parent
    _push(
        state,
        "table",
        line,
        stop,
        "\n".join(_text(state, n) for n in range(line, stop)),
    )
    return True


def _is_header(state: StateBlock, line: int, end: int) -> bool:
    header, rule = _text(state, line), line + 1
    if "|" not in header or rule >= end or not _is_short(state, line):
        return False
    if state.sCount[rule] < state.blkIndent:
        return False
    if state.is_code_block(line) or state.is_code_block(rule):
        return False
    columns = len(alignments(_text(state, rule)))
    if _text(state, rule) == "-" or not 0 < columns <= limits.TABLE_COLUMNS:
        return False
    return len(split_row(header, columns)) == columns


def _is_row(state: StateBlock, line: int, end: int) -> bool:
    if state.isEmpty(line) or state.sCount[line] < state.blkIndent:
        return False
    return not (state.is_code_block(line) or _starts_block(state, line, end))


def _display_math(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Keep a formula's lines together, though one be `=` or start with `-`."""
    if not (_is_short(state, line) and _is_finished(state, line)):
        return False
    closer = _awaited_closer(_text(state, line).rstrip())
    if closer is None or state.is_code_block(line):
        return False
    if silent:
        return True
    alone = _text(state, line).rstrip() in _MATH_CLOSERS | ENVIRONMENTS
    lines, stop, size = [_text(state, line)], line + 1, 0
    while stop < end and size <= limits.FORMULA_CHARS:
        if _ends_formula(state, stop, end, allows_blanks=alone):
            break
        if text := _text(state, stop):
            lines.append(text)
        stop, size = stop + 1, size + len(text)
        if closer in text:
            break
    _push(state, "formula", line, stop, "\n".join(lines).rstrip(" \t"))
    return True


def _ends_formula(state: StateBlock, line: int, end: int, allows_blanks: bool) -> bool:
    """Whether a formula that is still open was abandoned before this line."""
    if state.isEmpty(line):
        return not allows_blanks
    outdented = state.sCount[line] < state.blkIndent
    if state.isEmpty(line - 1):
        return outdented or bool(_PROSE_START.match(_text(state, line)))
    return outdented and _starts_block(state, line, end)


def _starts_block(state: StateBlock, line: int, end: int) -> bool:
    rules = state.md.block.ruler.getRules("blockquote")
    return any(rule(state, line, end, True) for rule in rules)


def _awaited_closer(text: str) -> str | None:
    for opener, closer in ENVIRONMENTS.items():
        if text.startswith(opener) and closer not in text:
            return closer
    if text.endswith("$$$"):  # a price rating
        return None
    for opener, closer in _MATH_CLOSERS.items():
        if text.startswith(opener) or text.endswith(opener):
            unclosed = (
                text.count(opener) % 2 if opener == closer else closer not in text
            )
            if unclosed:
                return closer
    return None
