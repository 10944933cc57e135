"""What a reader sees of an answer at one cursor: a view for each part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, NamedTuple

from streaming import source_list
from streaming.deltas import (
    Content,
    Data,
    Given,
    LeftOut,
    Picture,
    Problem,
    ProviderState,
    Reasoning,
    Search,
    Source,
    Text,
    ToolCall,
    Unknown,
    WasReasoning,
    continues,
    fold,
    sources_of,
)
from streaming.markdown import Op, View, diff
from streaming.markdown.patches import edits
from streaming.markdown.sanitize import safe_html
from streaming.renderer.jobs import SOURCE_LIST, Facts, size_of
from streaming.sourced_text import SourcedText
from streaming.structured.view import JsonView

_NO_PARTS = ProviderState | Given | Source


class Part(NamedTuple):
    first: Content
    body: View | JsonView | SourcedText
    ms: int = 0  # spent on reasoning
    data: str = ""  # a JSON answer's text, in case it turns out to be reasoning

    @classmethod
    def after(
        cls, parts: Sequence["Part"], delta: Content, *, is_plain: bool
    ) -> "Part":
        """The empty part that this delta starts."""
        if is_plain or isinstance(delta, Search):
            return cls(delta, View.plain())
        if isinstance(delta, Text):
            texts = (p.body.text for p in parts if isinstance(p.body, SourcedText))
            return cls(delta, SourcedText(start=sum(map(len, texts))))
        return cls(delta, JsonView() if isinstance(delta, Data | ToolCall) else View())

    @property
    def view(self) -> View | JsonView:
        return self.body.view if isinstance(self.body, SourcedText) else self.body

    def extend(self, delta: Content) -> "Part":
        ms = self.ms + (delta.ms if isinstance(delta, Reasoning) else 0)
        data = self.data + delta.text if isinstance(delta, Data) else ""
        return Part(self.first, self.body.extend(delta.text), ms, data)

    def citing(self, sources: Sequence[Source]) -> "Part":
        if sources and isinstance(self.body, SourcedText):
            return self._replace(body=self.body.citing(sources))
        return self

    def as_reasoning(self) -> "Part":
        if isinstance(self.body, SourcedText) and self.body.sources:
            return Part(Reasoning(""), View().extend(self.body.text))
        view = View().extend(self.data) if _is_json(self) else self.view
        return Part(Reasoning(""), view)

    def end(self, *, complete: bool) -> "Part":
        return self._replace(body=self.body.end(complete))

    @property
    def facts(self) -> Facts:
        match self.first:
            case Reasoning():
                return {"seconds": str(max(1, round(self.ms / 1000)))}
            case ToolCall(name=name):
                return {"name": name}
            case Picture(file_id=file_id):
                return {"file": file_id}
            case Problem(problem=problem):
                return {"problem": problem}
            case LeftOut(omissions=omissions):
                return {"omissions": " ".join(omissions)}
        return {}

    def edits_from(self, old: "Part | None") -> list[Op]:
        before: Any = old.view if old else type(self.view)()
        if isinstance(self.view, JsonView):
            return self.view.edits_from(before)
        return diff(before, self.view)


@dataclass(frozen=True)
class AnswerView:
    """Immutable, so readers and threads can share one."""

    cursor: int = 0
    parts: tuple[Part, ...] = ()
    chars: int = 0
    is_plain: bool = False  # it parses nothing, for an answer that fails the renderer
    sources: tuple[Source, ...] = ()

    def chars_to_parse(self, deltas: Sequence[Content], *, ends: bool) -> int:
        """About how much work it is to extend this view and perhaps to end it."""
        if sources_of(deltas):  # their marks may belong anywhere
            return size_of(deltas) + self.chars
        open_parts = [p for p in self.parts if p is self.parts[-1] or _is_json(p)]
        if ends or any(_place_of(d, self.parts) == len(self.parts) for d in deltas):
            return size_of(deltas) + sum(p.view.ending_chars for p in open_parts)
        return size_of(deltas) + sum(p.view.pending_chars for p in open_parts)

    def extend(self, deltas: Sequence[Content], cursor: int) -> "AnswerView":
        parts, sources = list(self.parts), (*self.sources, *sources_of(deltas))
        if len(sources) > len(self.sources):
            parts = [part.citing(sources) for part in parts]
        for delta in fold(d for d in deltas if not isinstance(d, _NO_PARTS)):
            if isinstance(delta, WasReasoning):
                parts[-1] = parts[-1].as_reasoning()
                continue
            place = _place_of(delta, parts)
            if place == len(parts):
                # Text that another part follows is finished, however the answer ends.
                if parts and not _is_json(parts[-1]):
                    parts[-1] = parts[-1].end(complete=True)
                new = Part.after(parts, delta, is_plain=self.is_plain)
                parts.append(new.citing(sources))
            parts[place] = parts[place].extend(delta)
        chars = self.chars + size_of(deltas)
        return AnswerView(cursor, tuple(parts), chars, self.is_plain, sources)

    def end(self, cursor: int, *, complete: bool) -> "AnswerView":
        parts = (
            p.end(complete=complete) if p is self.parts[-1] or _is_json(p) else p
            for p in self.parts
        )
        return replace(self, cursor=cursor, parts=tuple(parts))

    def can_patch(self, old: "AnswerView") -> bool:
        """No patch changes the kind of a part that is on the page."""
        pairs = zip(old.parts, self.parts, strict=False)
        return all(was.first.kind == part.first.kind for was, part in pairs)

    def patch_from(self, old: "AnswerView") -> list[dict[str, Any]]:
        patch = []
        for index, (was, part) in enumerate(zip_longest(old.parts, self.parts)):
            ops = [] if part is was else part.edits_from(was)
            change = {"index": index, "kind": part.first.kind, "ops": ops}
            if part.facts != (was.facts if was else {}):
                change["facts"] = part.facts
            if ops or "facts" in change or not was:
                patch.append(change)
        return patch

    def source_edits_from(self, old: "AnswerView") -> list[Op]:
        if len(self.sources) == len(old.sources):
            return []
        was, now = source_list.as_tree(old.sources), source_list.as_tree(self.sources)
        return list(edits(was, now, []))

    def rendered(self) -> list[tuple[str, str, Facts]]:
        """Each part's kind, HTML and facts: the page that the patches lead to."""
        parts = [(part.first.kind, part.view.html, part.facts) for part in self.parts]
        if self.sources:
            html = safe_html(source_list.as_tree(self.sources).children())
            parts.append((SOURCE_LIST, html, {}))
        return parts


def _is_json(part: Part) -> bool:
    return isinstance(part.view, JsonView)


def _place_of(delta: Content, parts: Sequence[Part]) -> int:
    """The part that a delta belongs to, as in `fold`. Past the end means a new one."""
    if isinstance(delta, ToolCall):
        for place, (first, *_) in enumerate(parts):
            if isinstance(first, ToolCall) and first.index == delta.index:
                return place
    elif parts and _joins(parts[-1].first, delta):
        return len(parts) - 1
    return len(parts)


def _joins(part: Content, delta: Content) -> bool:
    """Unknown parts in a row are stored apart, and share one placeholder."""
    return continues(part, delta) or part.kind == delta.kind == Unknown.kind
