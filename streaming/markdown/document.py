"""A markdown text in the making: its tree, and where parsing would resume."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from markdown_it.token import Token

from streaming import limits

from . import fences, repair
from .blocks import parse_blocks
from .builder import Builder
from .characters import CJK, RIGHT_TO_LEFT
from .checkpoint import Checkpoint
from .definitions import Definitions
from .link_rules import LIKELY_NOTE, LIKELY_REFERENCE
from .scanner import Edge
from .tree import Element

# Nothing here can open, close or change any markup, given a plain word before it.
_PLAIN = rf"(?:(?![_{RIGHT_TO_LEFT}])[\w,.;:?'\"()%/=+’“”–—{CJK}-])"
_WORDS = re.compile(rf"(?:{_PLAIN}| )+")
_LAST_WORD = re.compile(rf"(?:[{CJK}]|[ \n][^\W_]){_PLAIN}*? *\Z")
_WORD_REACH = 40  # looking further back for the start of a word is not worth it
_DEFINITION = re.compile(r"^[ \t>*+.)\d-]*+\[[^\[\]]+\][:：]", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Document:
    tree: Element = field(default_factory=lambda: Element("div"))
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    room: int = 0  # for plain words that need no parse

    def extend(self, text: str, definitions: Definitions | None = None) -> Document:
        if not text:
            return self
        checkpoint = self.checkpoint.plus(text)
        if self.checkpoint.source.endswith("\n\n") and not text.strip("\n"):
            return Document(self.tree, checkpoint)
        if (words := self._plain_words(text)) is not None:
            room = self.room - len(text)
            return Document(self.tree.plus_words(words), checkpoint, room)
        return _parse(checkpoint, definitions)

    def end(self, edge: Edge, definitions: Definitions | None = None) -> Element:
        source = self.checkpoint.source
        if edge is Edge.BROKEN:
            source = repair.without_half_underline(source)
        elif not source.endswith("\n"):
            source += "\n"
        parsed = parse_blocks(source, edge, definitions)
        return Builder(parsed, self.checkpoint, edge, definitions).build()

    @property
    def ends_in_markdown_fence(self) -> bool:
        source = self.checkpoint.source
        if "```" not in source and "~~~" not in source:
            return False
        return fences.is_left_open(_last_token(source))

    def _plain_words(self, text: str) -> str | None:
        """What `text` adds to the last text node, if it surely does no more."""
        if len(text) > self.room or not _WORDS.fullmatch(text):
            return None
        recent = self.checkpoint.source[-_WORD_REACH:]
        last_word = _LAST_WORD.search(recent)
        if last_word is None:
            return None
        ending = (last_word[0] + text).rstrip(" ")
        if (
            "://" in ending
            or "www." in ending
            or repair.without_url_prefix(ending) != ending
        ):
            return None
        return ending[len(last_word[0].rstrip(" ")) :]


def _parse(checkpoint: Checkpoint, definitions: Definitions | None) -> Document:
    settled = repair.without_unclear_line(checkpoint.source)
    held = checkpoint.source[len(settled) :]
    parsed = parse_blocks(settled, Edge.GROWING, definitions)
    builder = Builder(parsed, checkpoint, Edge.GROWING, definitions)
    tree = builder.build()
    if builder.checkpoint:
        checkpoint = builder.checkpoint.plus(held)
    if repair.is_surely_rule(held):  # shown, though nothing can be frozen by it
        parsed = parse_blocks(checkpoint.source, Edge.GROWING, definitions)
        tree = Builder(parsed, checkpoint, Edge.GROWING, definitions).build()
    if settled.endswith("\n") or not settled:
        return Document(tree, checkpoint)
    spaces = len(settled) - len(settled.rstrip(" "))
    return Document(tree, checkpoint, builder.room - spaces)


def final_tree(document: Document, text: str, edge: Edge) -> Element:
    """The tree once `text`, which `document` has read, has ended."""
    if edge is Edge.CLOSED and document.ends_in_markdown_fence:
        mended = fences.with_outer_closer(text, _last_token(text))
        if mended != text and not _read(mended).ends_in_markdown_fence:
            return _resolved(mended, edge)
    return _resolved(text, edge) if _needs_resolving(text, edge) else document.end(edge)


def may_parse_again(document: Document, text: str) -> bool:
    """Whether `final_tree` might read the whole text, and not only its open end."""
    return document.ends_in_markdown_fence or _needs_resolving(text, Edge.CLOSED)


def _last_token(source: str) -> Token:
    block = parse_blocks(source, Edge.CLOSED, None).root
    while block.children:
        block = block.children[-1]
    return block.token


def _needs_resolving(text: str, edge: Edge) -> bool:
    """Whether ending the text could change what is frozen."""
    if ("]:" in text or "]：" in text) and _DEFINITION.search(text):
        return True
    # Links and marks that were shown on trust are text after all.
    trusted = LIKELY_NOTE.search(text) or LIKELY_REFERENCE.search(text)
    return edge is Edge.CLOSED and bool(trusted)


def _resolved(text: str, edge: Edge) -> Element:
    """One pass finds the definitions, and the next uses them."""
    definitions = Definitions.expected_in(text)
    _read(text, definitions).end(edge, definitions)
    return _read(text, definitions).end(edge, definitions)


def _read(text: str, definitions: Definitions | None = None) -> Document:
    document, start = Document(), 0
    while start < len(text):
        # No definition spans a blank line, so none is recorded by halves.
        reach = start + limits.UNFROZEN_CHARS
        end = text.find("\n\n", start + limits.SLICE_CHARS, reach) + 1 or reach
        document, start = document.extend(text[start:end], definitions), end
    return document
