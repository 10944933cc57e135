"""What a reader sees of a text, as a value that never raises."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field, replace

from streaming import limits

from .characters import normalize
from .document import Document, final_tree, may_parse_again
from .marks import ends_in_mark
from .patches import Op, edits
from .sanitize import safe_html
from .scanner import Edge
from .tree import Element, element, to_html

logger = logging.getLogger(__name__)

_EMPTY = Element("div")
_PLAIN = element("p", attrs={"class": "plain", "dir": "auto"})


@dataclass(frozen=True, slots=True)
class _Progress:
    """A document, which is parsed afresh at the end of each whole slice of text.

    So `anchor` is the same however the text was chunked, and can decide a limit.
    """

    document: Document = field(default_factory=Document)
    anchor: Document = field(default_factory=Document)
    rest: str = ""  # the text after the anchor

    @property
    def is_stuck(self) -> bool:
        return len(self.anchor.checkpoint.source) > limits.UNFROZEN_CHARS

    def extend(self, text: str) -> _Progress:
        rest, size = self.rest + text, limits.SLICE_CHARS
        if len(rest) < size:
            return _Progress(self.document.extend(text), self.anchor, rest)
        anchor = self.anchor
        for end in range(size, len(rest) + 1, size):
            anchor = anchor.extend(rest[end - size : end])
            progress = _Progress(anchor, anchor, rest[end:])
            if progress.is_stuck:
                return progress
        return _Progress(anchor.extend(progress.rest), anchor, progress.rest)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class View:
    """Immutable, so any thread may use it. Views of one text share their nodes."""

    _tree: Element = _EMPTY
    _progress: _Progress | None = field(default_factory=_Progress)  # None: plain text
    _received: Element = _EMPTY  # a rope of text
    _size: int = 0
    _after_return: bool = False  # a line feed now would finish a CRLF

    @classmethod
    def plain(cls) -> View:
        """An empty view that will parse nothing."""
        return cls(_progress=None)

    def extend(self, more: str) -> View:
        """The view once `more` has arrived too."""
        if not more:
            return self
        text = normalize(more.removeprefix("\n") if self._after_return else more)
        received, size = self._received.plus([text]), self._size + len(text)
        if self._size <= limits.MARKDOWN_CHARS < size:
            tree, progress = _plain(self._text() + text), None
        else:
            tree, progress = self._extended(text)
        return View(tree, progress, received, size, more.endswith("\r"))

    def with_mark(self, mark: str) -> View | None:
        """None where it would not be read as one, as in code."""
        marked = self.extend(mark)
        if marked._progress is None:
            return None
        try:
            tree = marked._progress.document.end(Edge.BROKEN)
        except Exception as error:
            _report(error)
            return None
        return marked if ends_in_mark(tree) else None

    def end(self, complete: bool) -> View:
        """The last view: as written if `complete`, else repaired with nothing held."""
        if self._progress is None:
            return self
        edge = Edge.CLOSED if complete else Edge.BROKEN
        try:
            tree = final_tree(self._progress.document, self._text(), edge)
        except Exception as error:
            _report(error)
            tree = _plain(self._text())
        return replace(self, _tree=tree)

    @property
    def html(self) -> str:
        """Sanitized HTML. Unlike a patch, it costs in proportion to the whole text."""
        try:
            return safe_html(self._tree.children())
        except Exception as error:
            _report(error)
            return to_html(_plain(self._text()).children())

    @property
    def pending_chars(self) -> int:
        """About how many characters the next `extend` may have to parse again."""
        return len(self._progress.document.checkpoint.source) if self._progress else 0

    @property
    def ending_chars(self) -> int:
        """The same for `end`, which parses everything twice if it has references."""
        if self._progress and may_parse_again(self._progress.document, self._text()):
            return 2 * self._size
        return self.pending_chars

    def _extended(self, text: str) -> tuple[Element, _Progress | None]:
        if self._progress is None:
            return self._tree.plus_words(text) if self._size else _plain(text), None
        try:
            progress = self._progress.extend(text)
            if not progress.is_stuck:
                return progress.document.tree, progress
            tree = progress.anchor.end(Edge.BROKEN)
            return tree.plus([_PLAIN.plus([progress.rest])]), None
        except Exception as error:
            _report(error)
            return _plain(self._text() + text), None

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


def _plain(text: str) -> Element:
    return _EMPTY.plus([_PLAIN.plus([text])])


def _report(error: Exception) -> None:
    # The type alone: the message could quote the answer.
    logger.error("Showing an answer as plain text after %s", type(error).__name__)
