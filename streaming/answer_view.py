"""What a reader sees of an answer at one cursor: a markdown view for each part."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from streaming.deltas import Content, ToolCall, fold
from streaming.markdown import View, diff, render


class Part(NamedTuple):
    kind: str
    view: View


@dataclass(frozen=True)
class AnswerView:
    """Immutable, so readers and threads can share one. Tool calls are not shown."""

    cursor: int = 0
    parts: tuple[Part, ...] = ()

    @property
    def pending_chars(self) -> int:
        return self.parts[-1].view.pending_chars if self.parts else 0

    def extend(self, deltas: Iterable[Content], cursor: int) -> "AnswerView":
        parts = list(self.parts)
        for delta in _shown(deltas):
            if parts and parts[-1].kind == delta.kind:
                parts[-1] = Part(delta.kind, parts[-1].view.extend(delta.text))
            else:
                parts = _ended(parts, complete=True)
                parts.append(Part(delta.kind, View().extend(delta.text)))
        return AnswerView(cursor, tuple(parts))

    def end(self, cursor: int, *, complete: bool) -> "AnswerView":
        return AnswerView(cursor, tuple(_ended(list(self.parts), complete=complete)))

    def patch_from(self, old: "AnswerView") -> list[dict[str, Any]]:
        patch = []
        for index, (was, part) in enumerate(zip_longest(old.parts, self.parts)):
            ops = diff(was.view if was else View(), part.view)
            if ops or not was:
                patch.append({"index": index, "kind": part.kind, "ops": ops})
        return patch


def render_parts(
    content: Iterable[Content], *, partial: bool, ended: bool
) -> list[tuple[str, str]]:
    """Each part's kind and HTML in one go: the page that the patches must match."""
    parts = _shown(content)
    # A part that another follows is finished, however the answer ends.
    return [(part.kind, render(part.text)) for part in parts[:-1]] + [
        (part.kind, render(part.text, partial=partial, ended=ended))
        for part in parts[-1:]
    ]


def _shown(content: Iterable[Content]) -> list[Content]:
    return fold(delta for delta in content if not isinstance(delta, ToolCall))


def _ended(parts: list[Part], *, complete: bool) -> list[Part]:
    return parts[:-1] + [Part(kind, view.end(complete)) for kind, view in parts[-1:]]
