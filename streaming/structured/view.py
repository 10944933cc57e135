"""What a reader sees of JSON that is arriving: a readable view, and the raw text."""

from dataclasses import dataclass, field

from streaming import limits
from streaming.markdown.patches import Op, edits
from streaming.markdown.sanitize import safe_html
from streaming.markdown.tree import Element, element
from streaming.structured.parsing import parse
from streaming.structured.readable import Readable, shown


@dataclass(frozen=True, eq=False, repr=False)
class JsonView:
    """Like a markdown view, it depends on the text alone and not on its chunks."""

    _raw: Element = field(default_factory=lambda: Element("code"))
    _size: int = 0
    _readable: Readable | None = None  # of the longest step that parses

    def extend(self, more: str) -> "JsonView":
        more = shown(more)
        raw, size = self._raw.plus([more]), self._size + len(more)
        readable, step = self._readable, _step_at_or_below(size)
        text = _text_of(raw) if step > self._size else ""
        while step > self._size:
            if found := _read(text[:step], readable):
                readable = found
                break
            step = _step_at_or_below(step - 1)
        return JsonView(raw, size, readable)

    def end(self, complete: bool) -> "JsonView":
        readable = _read(_text_of(self._raw), self._readable) or self._readable
        return JsonView(self._raw, self._size, readable)

    @property
    def html(self) -> str:
        return safe_html(self._tree.children())

    @property
    def pending_chars(self) -> int:
        return self._size

    @property
    def ending_chars(self) -> int:
        return self._size

    def edits_from(self, old: "JsonView") -> list[Op]:
        return list(edits(old._tree, self._tree, []))

    @property
    def _tree(self) -> Element:
        raw = element("pre", self._raw, attrs={"tabindex": "0"})
        if self._readable is None:  # perhaps the model is not writing JSON at all
            return element("div", raw) if self._size else Element("div")
        details = element("details", element("summary", "JSON"), raw)
        return element("div", self._readable.root, details)


def _step_at_or_below(size: int) -> int:
    """Steps widen as the text grows, so all the parses together cost linear time."""
    width = max(1, 2 ** size.bit_length() // limits.JSON_STEPS)
    return size - size % width


def _text_of(raw: Element) -> str:
    return "".join(map(str, raw.children()))


def _read(text: str, earlier: Readable | None) -> Readable | None:
    try:
        return Readable(parse(text, partial=True), earlier)
    except ValueError:
        return None
