"""From another product's nodes to a tree of questions and answers."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from chatapp import limits
from chatapp.importing.records import Cause, Entry, ExportError
from streaming.deltas import Content, Reasoning, Source, Text, fold, sources_of
from streaming.fences import code_block
from streaming.reasons import Reason
from streaming.sourcing import tidy_source


class Parts:
    """One message's content, put together from blocks that each stood apart."""

    def __init__(self) -> None:
        self._parts: list[Content] = []
        self._sources: dict[Source, None] = {}  # each once, in order
        self._numbers: dict[str, int] = {}
        self._text_chars = 0

    @property
    def content(self) -> list[Content]:
        return fold([*self._parts, *self._sources])

    def add(self, part: Content, *, runs_on: bool = False) -> int:
        """Gives the place in the whole text at which its own words start."""
        gap = ""
        if isinstance(part, Reasoning) and not part.text and self._is_reasoning:
            self._parts.append(part)  # it says how long that took
        if isinstance(part, Text | Reasoning):
            if not (part.text.strip() or (runs_on and self._text_chars)):
                return self._text_chars
            follows = self._text_chars if isinstance(part, Text) else self._is_reasoning
            gap = "\n\n" if follows and not runs_on else ""
            part = replace(part, text=gap + part.text)
        start = self._text_chars + len(gap)
        self._parts.append(part)
        if isinstance(part, Text):
            self._text_chars += len(part.text)
        return start

    def add_step(self, words: str) -> None:
        """A tool's call or result, which no model here could take up again."""
        if words.strip():
            kept = words[: limits.IMPORTED_STEP_CHARS]
            self.add(
                Reasoning(code_block(kept if kept == words else f"{kept}…", "text"))
            )

    def cite(self, url: str, title: str, at: int | None = None) -> None:
        if url:
            number = self._numbers.setdefault(url, len(self._numbers) + 1)
            self._sources[replace(tidy_source(number, url, title), at=at)] = None

    def extend(self, content: list[Content]) -> None:
        """With a later step's whole content."""
        start = None
        for part in content:
            if not isinstance(part, Source):
                at = self.add(
                    part, runs_on=isinstance(part, Text) and start is not None
                )
                start = at if start is None and isinstance(part, Text) else start
        for source in sources_of(content):
            self.cite(source.url, source.title, source.at and source.at + (start or 0))

    @property
    def _is_reasoning(self) -> bool:
        return bool(self._parts) and isinstance(self._parts[-1], Reasoning)


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """The oldest first, but each after its parent. An orphan becomes a root."""
    by_key = {entry.key: entry for entry in entries}
    children: dict[str | None, list[tuple[float, int, str]]] = defaultdict(list)
    for place, entry in enumerate(by_key.values()):
        entry.parent = entry.parent if entry.parent in by_key else None
        at = entry.created_at.timestamp() if entry.created_at else 0
        children[entry.parent].append((at, place, entry.key))
    ready, ordered = sorted(children[None]), []
    while ready:
        *_, key = heapq.heappop(ready)
        ordered.append(by_key[key])
        for child in children[key]:
            heapq.heappush(ready, child)
    if len(ordered) < len(by_key):  # some are their own ancestors
        raise ExportError(Cause.BAD_CHAT)
    return ordered


def tidied(nodes: Iterable[Entry], shown: str) -> tuple[list[Entry], str | None]:
    """With no empty node, and an answer's steps as one. Also what became of `shown`."""
    became: dict[str | None, str | None] = {}
    kept: dict[str, Entry] = {}
    for node in in_order(nodes):
        node.parent = became.get(node.parent)
        became[node.key] = node.parent
        if node.content or node.files or node.reason:
            if not node.created_at and node.parent:
                node.created_at = kept[node.parent].created_at
            became[node.key], kept[node.key] = node.key, node
    shown_key = became.get(shown)

    forks = Counter(node.parent for node in kept.values())
    steps: dict[str, list[Entry]] = defaultdict(list)
    for node in list(kept.values()):
        is_only_child = forks[node.parent] == 1
        node.parent = became.get(node.parent)
        before = kept.get(node.parent or "")
        if before and before.is_answer and node.is_answer and is_only_child:
            last = (steps.get(before.key) or [before])[-1]
            if last.reason != Reason.LENGTH:  # or this one is its continuation
                steps[before.key].append(kept.pop(node.key))
                became[node.key] = before.key
    for key, later in steps.items():
        _join(kept[key], later)
    return list(kept.values()), became.get(shown_key)


def _join(answer: Entry, steps: list[Entry]) -> None:
    parts = Parts()
    parts.extend(answer.content)
    for step in steps:
        parts.extend(step.content)
        answer.files += step.files
        answer.model, answer.reason = step.model or answer.model, step.reason
    answer.content = parts.content
