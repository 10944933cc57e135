"""Inline markdown to nodes."""

import re
from functools import cache
from typing import cast

from markdown_it import MarkdownIt, rules_inline
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.token import Token

from streaming import limits

from . import link_rules, marks, math_rules, paths, repair, tags
from .characters import clean
from .definitions import Definitions
from .dunders import dunder
from .mathml import formula
from .rows import without_pipe_escapes
from .sanitize import PROTOCOLS
from .scanner import Edge, Scanner
from .tree import Element, Node, element

LINK_ATTRIBUTES = {"rel": "noopener noreferrer nofollow", "target": "_blank"}

_SCHEME = re.compile(r"([^/?#]*):")
_LINE_BREAK = Element("br")


def scan(
    source: str,
    edge: Edge,
    definitions: Definitions | None = None,
    in_cell: bool = False,
) -> Scanner:
    """Tokenize `source` and pair its delimiters."""
    state = Scanner(source, _parser(), edge, definitions, in_cell)
    state.md.inline.tokenize(state)
    rules_inline.link_pairs(state)
    return state


def inline_nodes(
    source: str, edge: Edge, definitions: Definitions | None, in_cell: bool
) -> tuple[list[Node], bool]:
    """The nodes for `source`, and whether any of it was held back."""
    state = _scan_repaired(source, edge, definitions, in_cell)
    rules_inline.strikethrough.postProcess(state)
    rules_inline.emphasis.postProcess(state)
    if in_cell:
        for token in state.tokens:
            token.content = without_pipe_escapes(token)
    return _nodes(state.tokens), state.held or state.src != source


def _scan_repaired(
    source: str, edge: Edge, definitions: Definitions | None, in_cell: bool
) -> Scanner:
    if edge is Edge.CLOSED:
        return scan(source, edge, definitions, in_cell)
    if edge is Edge.GROWING:
        source = repair.without_url_prefix(source)
    # Markers at the very end may be half a closer, or an opener with nothing in it.
    bare = source.rstrip("*_~")
    state = scan(source, edge, definitions, in_cell)
    escaped = bare.endswith("\\") and len(bare) not in state.offsets
    if bare != source and not escaped and _ends_in_markers(state, len(bare)):
        state = scan(bare, edge, definitions, in_cell)
        state.held = True
    repair.close_emphasis(state)
    return state


def _ends_in_markers(state: Scanner, start: int) -> bool:
    """Whether to drop the markers from `start` on, and let repair do the closing."""
    if state.held:
        return False
    closers = {delimiter.end for delimiter in state.delimiters}
    trailing = [n for n, offset in enumerate(state.offsets) if offset >= start]
    still_open = repair.unmatched_openers(state)
    if state.edge is Edge.GROWING:
        return bool(still_open) or not trailing or not closers.issuperset(trailing)
    return bool(still_open) and bool(trailing) and trailing[0] in closers


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt(
        "commonmark", {"html": False, "maxNesting": limits.INLINE_DEPTH}
    )
    # An unsafe link keeps its label and loses its address, in `_link`.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    rules = [
        link_rules.text,
        rules_inline.newline,
        dunder,
        rules_inline.emphasis.tokenize,
        repair.code_span,
        math_rules.bracketed_math,
        math_rules.dollar_math,
        math_rules.bare_math,
        paths.windows_path,
        rules_inline.escape,
        rules_inline.strikethrough.tokenize,
        link_rules.bare_link,
        link_rules.link,
        _image,
        link_rules.citation,
        link_rules.note_mark,
        link_rules.early_reference,
        repair.open_link,
        rules_inline.autolink,
        tags.line_break,
        tags.paired_tag,
        rules_inline.entity,
        repair.half_typed,
    ]
    ruler = parser.inline.ruler
    ruler.enableOnly([])
    for number, rule in enumerate(rules):
        ruler.push(f"rule {number}", cast(RuleFuncInlineType, rule))
    ruler.getRules("")  # compiled on first use, which is not safe in two threads
    return parser


def _image(state: Scanner, silent: bool) -> bool:
    """Show an image as a link: fetching it could carry the chat away in its URL."""
    if not state.src.startswith("![", state.pos, state.posMax):
        return False
    state.pos += 1
    if link_rules.link(state, silent):
        return True
    state.pos -= 1
    return False


def _nodes(tokens: list[Token]) -> list[Node]:
    rows: list[list[Node]] = [[]]
    openers: list[Token] = []
    for token in tokens:
        if token.nesting > 0:
            openers.append(token)
            rows.append([])
        elif token.nesting < 0:
            children = rows.pop()
            rows[-1] += _wrap(openers.pop(), children, openers)
        else:
            _add(rows[-1], _leaf(token))
    return rows[0]


def _wrap(opener: Token, children: list[Node], outer: list[Token]) -> list[Node]:
    if len(outer) >= limits.INLINE_DEPTH:
        return [opener.markup, *children, opener.markup]
    if opener.tag != "a":
        return [Element(opener.tag).plus(children)] if children else []
    number = marks.added_number(children)
    if any(token.tag == "a" for token in outer):  # browsers pull nested links apart
        return [] if number else children
    if number:
        link = _link(opener)
        numbered = ("data-source", number), ("aria-label", f"[{number}]")
        return [Element("a", link.attrs + numbered)]
    return [_link(opener).plus(children or [str(opener.attrs.get("href", ""))])]


def _link(token: Token) -> Element:
    href = str(token.attrs.get("href", ""))
    scheme = _SCHEME.match(href)
    if not href or (scheme and scheme[1].lower() not in PROTOCOLS):
        return Element("a")
    attrs = {"href": href, **LINK_ATTRIBUTES}
    if title := token.attrs.get("title"):
        attrs["title"] = clean(str(title))
    return element("a", attrs=attrs)


def _leaf(token: Token) -> Node:
    match token.type:
        case "softbreak" | "hardbreak":
            return _LINE_BREAK
        case "code_inline":
            return element("code", marks.unmarked(token.content))
        case "math" | "display_math":
            latex, written = map(marks.unmarked, (token.content, token.markup))
            math = formula(latex, display=token.type == "display_math")
            return math or element("span", written, attrs={"class": "latex"})
        case "note":
            attrs = {"href": "#", "data-note": token.content}
            return element("sup", element("a", token.content, attrs=attrs))
    return clean(token.content)  # an entity may stand for a control character


def _add(row: list[Node], node: Node) -> None:
    """Add a node. Display math has a line to itself without breaks around it."""
    if node is _LINE_BREAK:
        row += ["\n"] if row and _is_display(row[-1]) else ["\n", node]
    elif node:
        if row and row[-1] is _LINE_BREAK and _is_display(node):
            row.pop()
        row.append(node)


def _is_display(node: Node) -> bool:
    return isinstance(node, Element) and ("display", "block") in node.attrs
