"""Text that any database can store."""

from collections.abc import Iterator
from dataclasses import replace

from streaming import limits
from streaming.deltas import Content, ToolCall


def storable(text: str) -> str:
    """Join surrogate pairs, and put U+FFFD for each NUL and each lone surrogate."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "\ufffd")


class Cleaner:
    """Makes deltas storable, even when an emoji's halves come in two of them."""

    def __init__(self) -> None:
        self._halves: dict[str | int, Content] = {}

    def feed(self, delta: Content) -> Iterator[Content]:
        channel = delta.index if isinstance(delta, ToolCall) else delta.kind
        half = self._halves.pop(channel, None)
        text = half.text + delta.text if half else delta.text
        if "\ud800" <= text[-1:] <= "\udbff":
            self._halves[channel] = replace(delta, text=text[-1])
            text = text[:-1]
        if text or isinstance(delta, ToolCall):
            yield _storable_delta(delta, text)

    def flush(self) -> Iterator[Content]:
        while self._halves:
            _, half = self._halves.popitem()
            yield _storable_delta(half, half.text)


def _storable_delta(delta: Content, text: str) -> Content:
    if isinstance(delta, ToolCall):
        id_, name = (
            storable(x[: limits.CALL_NAME_CHARS]) for x in (delta.id, delta.name)
        )
        return ToolCall(storable(text), delta.index, id_, name)
    text = storable(text)
    return delta if text == delta.text else replace(delta, text=text)
