"""Colours code one line at a time, from earlier text only.

Pygments cannot resume a lexer, so each line is lexed after its context: the few
earlier lines that opened a string, comment or block which is still open. A
probe word after the line shows what is open, by the token type that it gets.
"""

from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, get_all_lexers
from pygments.token import Token, _TokenType

from streaming import limits

from .characters import ELIDED
from .tree import Element, Node, element

# Many lexers know a comment or a script only once they can see its end.
_PROBE = "x\n*/ --> </script></style>\n"
_ALIASES = {"yml": "yaml", "jsonc": "json", "vue": "html", "svelte": "html"}
_CLASSES = {
    Token.Comment: "c",
    Token.Comment.Preproc: "k",
    Token.Comment.PreprocFile: "s",
    Token.Generic.Deleted: "del",
    Token.Generic.Heading: "f",
    Token.Generic.Inserted: "ins",
    Token.Generic.Prompt: "c",
    Token.Generic.Subheading: "f",
    Token.Keyword: "k",
    Token.Keyword.Constant: "n",
    Token.Keyword.Type: "t",
    Token.Name.Attribute: "n",
    Token.Name.Builtin: "t",
    Token.Name.Class: "t",
    Token.Name.Decorator: "f",
    Token.Name.Exception: "t",
    Token.Name.Function: "f",
    Token.Name.Tag: "f",
    Token.Number: "n",
    Token.Operator.Word: "k",
    Token.String: "s",
}


class Opening(NamedTuple):
    line: str
    probe: _TokenType


Context = tuple[Opening, ...]


def code_line(
    line: str, ending: str, language: str, context: Context
) -> tuple[list[Node], Context]:
    """The nodes of one line, and the context for the next.

    Only the start of a long line is coloured. The rest is bare text, which can grow.
    """
    if ELIDED in line:
        return [line.partition(ELIDED)[2] + ending], context
    start, rest = (
        line[: limits.HIGHLIGHT_LINE_CHARS],
        line[limits.HIGHLIGHT_LINE_CHARS :],
    )
    nodes, next_context = _colour(start, language.lower(), context)
    if rest:
        return [element("span", *nodes), rest + ending], context
    return [element("span", *nodes, ending)] if line or ending else [], next_context


@lru_cache(maxsize=64)  # the last whole line comes up again in the next frame
def _colour(line: str, language: str, context: Context) -> tuple[list[Node], Context]:
    name = _ALIASES.get(language, language)
    if not line or name not in _languages():
        return [line], context
    earlier = "".join(opening.line + "\n" for opening in context)
    try:
        pieces, probe = _lex(_lexer(name), earlier, line)
        at_rest = _probe_at_rest(name)
    except Exception:  # a fault in one of 600 lexers should cost only the colours
        return [line], context
    if "".join(text for _, text in pieces) != line:  # a few lexers rewrite their input
        return [line], context
    nodes = [
        _span(kind, "".join(text for _, text in group))
        for kind, group in groupby(pieces, key=itemgetter(0))
    ]
    return nodes, () if probe is at_rest else _next_context(context, line, probe)


def _lex(
    lexer: Lexer, earlier: str, line: str
) -> tuple[list[tuple[str, str]], _TokenType]:
    start, end = len(earlier), len(earlier) + len(line)
    pieces = []
    position = 0
    for _, kind, text in lexer.get_tokens_unprocessed(f"{earlier}{line}\n{_PROBE}"):
        if piece := text[max(0, start - position) : max(0, end - position)]:
            pieces.append((_css_class(kind), piece))
        position += len(text)
        if position > end + 1:
            return pieces, kind
    return pieces, Token.Text


def _next_context(context: Context, line: str, probe: _TokenType) -> Context:
    for depth, opening in enumerate(context, 1):
        if opening.probe is probe:
            return context[:depth]
    return (*context, Opening(line, probe))[: limits.HIGHLIGHT_CONTEXT_LINES]


@lru_cache(maxsize=1024)  # words recur, and `diff` passes over a shared node
def _span(kind: str, text: str) -> Node:
    return Element("span", (("class", kind),)).plus([text]) if kind else text


@cache
def _css_class(kind: _TokenType) -> str:
    return _CLASSES.get(kind) or (_css_class(kind.parent) if kind.parent else "")


@cache
def _languages() -> frozenset[str]:
    lexers = get_all_lexers(plugins=False)
    return frozenset(alias for _, aliases, _, _ in lexers for alias in aliases)


def _lexer(name: str) -> Lexer:
    # Always a new one: some keep state, which would leak between answers.
    return _lexer_class(name)(startinline=name.startswith("php"))


@cache
def _lexer_class(name: str) -> type[Lexer]:
    return find_lexer_class_by_name(name)


@cache
def _probe_at_rest(name: str) -> _TokenType:
    return _lex(_lexer(name), "", "")[1]
