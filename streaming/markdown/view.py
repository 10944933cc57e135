"""What a reader sees of a text, as a value that never raises."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
from html import escape

from . import limits
from .characters import normalize
from .document import Document, has_definitions, resolved
from .patches import Op, edits
from .sanitize import sanitize
from .scanner import Edge
from .tree import Element, element, to_html

logger = logging.getLogger(__name__)

_PLAIN = element("div", element("p", attrs={"class": "plain", "dir": "auto"}))


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class View:
    """Immutable, so any thread may use it. Views of one text share their nodes."""

    _tree: Element = field(default_factory=lambda: Element("div"))
    _document: Document | None = field(default_factory=Document)  # None: plain text
    _received: Element = field(default_factory=lambda: Element("div"))  # a rope of text
    _size: int = 0
    _after_return: bool = False  # a line feed now would finish a CRLF

    def extend(self, more: str) -> View:
        """The view once `more` has arrived too."""
        if not more:
            return self
        text = normalize(more.removeprefix("\n") if self._after_return else more)
        received, size = self._received.plus([text]), self._size + len(text)
        document = self._extended(text) if size <= limits.MARKDOWN_CHARS else None
        if document:
            tree = document.tree
        elif self._document:
            tree = _PLAIN.plus_words(self._text() + text)
        else:
            tree = self._tree.plus_words(text)
        return View(tree, document, received, size, more.endswith("\r"))

    def end(self, complete: bool) -> View:
        """The last view: as written if `complete`, else repaired with nothing held."""
        if self._document is None:
            return self
        try:
            if complete and has_definitions(text := self._text()):
                tree = resolved(text)
            else:
                tree = self._document.end(Edge.CLOSED if complete else Edge.BROKEN)
        except Exception as error:
            _report(error)
            tree = _PLAIN.plus_words(self._text())
        return View(
            tree, self._document, self._received, self._size, self._after_return
        )

    @property
    def html(self) -> str:
        """Sanitized HTML. Unlike a patch, it costs in proportion to the whole text."""
        try:
            return sanitize(to_html(self._tree.children()))
        except Exception as error:
            _report(error)
            return f'<p class="plain" dir="auto">{escape(self._text())}</p>'

    @property
    def pending_chars(self) -> int:
        """About how many characters the next `extend` may have to parse again."""
        return len(self._document.checkpoint.source) if self._document else 0

    def _extended(self, text: str) -> Document | None:
        try:
            return self._document and self._document.extend(text)
        except Exception as error:
            _report(error)
            return None

    def _text(self) -> str:
        return "".join(map(str, self._received.children()))


def diff(old: View, new: View) -> list[Op]:
    """The edits that turn the DOM of `old.html` into that of `new.html`."""
    try:
        return list(edits(old._tree, new._tree, []))
    except Exception as error:
        _report(error)
        return [[[], 0, old._tree.size, new.html]]


def render(text: str, *, partial: bool = False, ended: bool = False) -> str:
    """Sanitized HTML of a complete, a growing or (`ended`) a cut-off text."""
    view = View().extend(text)
    return view.html if partial and not ended else view.end(not partial).html


def _report(error: Exception) -> None:
    # The type alone: the message could quote the answer.
    logger.error("Showing an answer as plain text after %s", type(error).__name__)
