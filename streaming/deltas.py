"""What a model says, in the same words for every provider.

A part of an answer is the sum of its deltas, so the same types serve as both.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, get_args

from streaming.reasons import Reason


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str


@dataclass(frozen=True)
class Reasoning:
    kind: ClassVar[str] = "reasoning"
    text: str


@dataclass(frozen=True)
class ToolCall:
    """`text` is the arguments' JSON. A call's first fragment has its id and name."""

    kind: ClassVar[str] = "tool-call"
    text: str
    index: int
    id: str = ""
    name: str = ""


@dataclass(frozen=True)
class Trimmed:
    """Ours, not the model's: this answer was given without the chat's oldest turns."""

    kind: ClassVar[str] = "trimmed"
    text: str = ""


@dataclass(frozen=True)
class Usage:
    """Totals so far, so a later one replaces an earlier one."""

    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Finish:
    """The provider's own word for the end, and our reason if that cut the answer."""

    word: str | None
    reason: Reason | None = None


Content = Text | Reasoning | ToolCall | Trimmed
Delta = Content | Usage | Finish

_KINDS: dict[str, type[Content]] = {c.kind: c for c in get_args(Content)}


def dump(content: Content) -> dict[str, Any]:
    return {"kind": content.kind, **vars(content)}


def load(stored: dict[str, Any]) -> Content:
    fields = dict(stored)
    return _KINDS[fields.pop("kind")](**fields)


def fold(deltas: Iterable[Content]) -> list[Content]:
    """Sum deltas into parts. Folding some first, then all, gives the same parts."""
    parts: list[tuple[Content, list[str]]] = []
    calls: dict[int, list[str]] = {}
    for delta in deltas:
        if isinstance(delta, ToolCall):
            # Parallel calls interleave, so they join by index and not by adjacency.
            if delta.index not in calls:
                parts.append((delta, calls.setdefault(delta.index, [])))
            calls[delta.index].append(delta.text)
        elif parts and parts[-1][0].kind == delta.kind:
            parts[-1][1].append(delta.text)
        else:
            parts.append((delta, [delta.text]))
    return [replace(first, text="".join(texts)) for first, texts in parts]


def text_of(parts: Iterable[Content]) -> str:
    """The answer itself, without its reasoning or tool calls."""
    return "".join(part.text for part in parts if isinstance(part, Text))


def split(content: Content, size: int) -> list[Content]:
    """Cut content into pieces of at most `size` characters, which fold back to it."""
    if len(content.text) <= size:
        return [content]
    starts = range(0, len(content.text), size)
    return [replace(content, text=content.text[at : at + size]) for at in starts]
