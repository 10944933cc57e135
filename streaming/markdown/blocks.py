"""Block structure: markdown-it's rules, changed so that none looks far ahead."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import cast

from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import ParserBlock, RuleFuncBlockType
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from streaming import limits

from . import details, fences, lenient, math_blocks, sources
from .block_state import BlockState
from .definitions import Definitions
from .rows import alignments, split_row
from .scanner import Edge

Rule = Callable[[BlockState, int, int, bool], bool]


@dataclass(slots=True)
class Block:
    kind: str
    token: Token
    start: int  # lines of the source
    end: int
    content: str = ""
    outer: bool = True  # not inside a list, quote or footnote
    children: list[Block] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Parsed:
    root: Block
    lines: list[str]  # the last is the unfinished one, which may be empty
    columns: dict[tuple[int, int], int]  # where a block starts, by line and level


def parse_blocks(source: str, edge: Edge, definitions: Definitions | None) -> Parsed:
    """Parse `source`. Only an ended answer has `definitions` to collect."""
    state = BlockState(source, _parser(), edge, definitions)
    _tokenize(state, 0, state.lineMax)
    if definitions is not None and "footnotes" in state.env:
        definitions.notes.update(label[1:] for label in state.env["footnotes"]["refs"])
    return Parsed(_nest(state.tokens), source.split("\n"), state.columns)


@cache
def _parser() -> MarkdownIt:
    options = {"html": False, "tasklists": True, "maxNesting": 2 * limits.BLOCK_DEPTH}
    parser = MarkdownIt("commonmark", options)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    text = ["paragraph", "reference"]
    quote = [*text, "blockquote"]  # and a table's rows
    anything = [*quote, "list"]
    # In the order in which they are tried, each with what it can interrupt.
    rules: list[tuple[Rule, list[str]]] = [
        (details.closer, anything),
        (_enter, []),
        (details.indented_body, []),
        (math_blocks.indented_math, []),
        (rules_block.code, []),
        (fences.fence, anything),
        (rules_block.blockquote, anything),
        (rules_block.hr, anything),
        (rules_block.list_block, quote),
        (lenient.later_number, ["paragraph"]),
        (details.details, anything),
        (footnote_def, text),
        (sources.numbered_source, text),
        (sources.definition, []),
        (rules_block.heading, quote),
        (_table, text),
        (math_blocks.display_math, ["paragraph"]),
        (lenient.underlined_heading, []),
        (details.paragraph, []),
    ]
    ruler = parser.block.ruler
    ruler.enableOnly([])
    for rule, interrupts in rules:
        # markdown-it knows indented code only while a rule named "code" is on.
        ruler.push(rule.__name__, cast(RuleFuncBlockType, rule), {"alt": interrupts})
    parser.block.tokenize = _tokenize  # type: ignore[method-assign, assignment]
    ruler.getRules("")  # compiled on first use, which is not safe in two threads
    return parser


def _tokenize(state: BlockState, line: int, end: int) -> None:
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
            kind = token.type.removesuffix("_open")
            outer = stack[-1].outer and stack[-1].kind in ("root", "details")
            block = Block(kind, token, start, end, token.content, outer)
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


def _enter(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """Note the column of every block, and stop nesting at the limit."""
    start = state.bMarks[line] + state.tShift[line]
    column = start - state.eMarks[line - 1] - 1 if line else start
    state.columns[line, state.level] = column
    if state.level < limits.BLOCK_DEPTH:
        return False
    state.push_leaf("plain", line, line + 1, state.text(line))
    return True


def _table(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """As markdown-it's, but rows stay whole: padding short ones is quadratic."""
    if not _is_header(state, line, end):
        return False
    if silent:
        return True
    stop = line + 2
    while stop < end and _is_row(state, stop, end):
        stop += 1
    state.push_leaf("table", line, stop, "\n".join(map(state.text, range(line, stop))))
    return True


def _is_header(state: BlockState, line: int, end: int) -> bool:
    header, rule = state.text(line), line + 1
    if "|" not in header or rule >= end or not state.is_short(line):
        return False
    if state.sCount[rule] < state.blkIndent:
        return False
    if state.is_code_block(line) or state.is_code_block(rule):
        return False
    columns = len(alignments(state.text(rule)))
    if state.text(rule) == "-" or not 0 < columns <= limits.TABLE_COLUMNS:
        return False
    return len(split_row(header, columns)) == columns


def _is_row(state: BlockState, line: int, end: int) -> bool:
    if not state.is_inside(line, end):
        return False
    return not (state.is_code_block(line) or state.starts_block(line, end))
