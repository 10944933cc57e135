"""From a provider's deltas, cut anywhere, to content that can be stored."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from streaming import limits
from streaming.deltas import (
    Content,
    Data,
    LeftOut,
    Picture,
    Reasoning,
    Text,
    ToolCall,
    WasReasoning,
    continues,
)
from streaming.escapes import Unescaper
from streaming.events import Citation
from streaming.reasons import Reason, StreamError
from streaming.sourcing import Sourcing
from streaming.text import Cleaner
from streaming.think import ThinkSplitter


class Intake:
    """For one generation: it holds what the next delta may complete."""

    def __init__(
        self,
        sourcing: Sourcing,
        *,
        is_json: bool,
        double_escaped: bool,
        may_take_back: bool = True,
    ) -> None:
        self._sourcing = sourcing
        self._is_json = is_json
        self._unescaper = Unescaper() if double_escaped else None
        self._splitter = ThinkSplitter(may_take_back=may_take_back)
        self._cleaner = Cleaner()
        self._budget = _Budget()
        self._started_ms = self._clock_ms = _now_ms()
        self._text_chars = 0

    def feed(self, delta: Content | Citation) -> Iterator[Content]:
        if isinstance(delta, Citation):
            yield from self._sourcing.named(delta, self._text_chars)
            return
        if self._unescaper:
            delta = self._unescaper.feed(delta)
        yield from self._finish(self._splitter.feed(delta))

    def flush(self) -> Iterator[Content]:
        for dangling in self._unescaper.flush() if self._unescaper else ():
            yield from self._finish(self._splitter.feed(dangling))
        yield from self._finish(self._splitter.flush())
        yield from map(self._labelled, self._cleaner.flush())
        yield from self._sourcing.closing()

    def _finish(self, deltas: Iterable[Content]) -> Iterator[Content]:
        for delta in deltas:
            if isinstance(delta, WasReasoning):
                yield from self._take_back_text()
                continue
            if isinstance(delta, Picture | LeftOut):  # they have no words to clean
                yield self._spend(delta)
                continue
            for clean in self._cleaner.feed(delta):
                if 0 < (room := self._budget.chars_left) < len(clean.text):
                    # A delta may be many tokens, and those that fit are kept.
                    yield self._spend(replace(clean, text=clean.text[:room]))
                yield self._spend(clean)
                if isinstance(clean, Text):
                    yield from self._sourcing.cited_in(clean.text)

    def _spend(self, delta: Content) -> Content:
        self._budget.spend(delta)
        return self._labelled(delta)

    def _take_back_text(self) -> Iterator[Content]:
        """Counted here, since cleaning changes a text's length."""
        yield from map(self._labelled, self._cleaner.flush())
        yield WasReasoning(self._text_chars)
        self._text_chars = 0
        self._clock_ms = self._started_ms  # it has been thinking all along
        yield self._labelled(Reasoning(""))

    def _labelled(self, delta: Content) -> Content:
        since, self._clock_ms = self._clock_ms, _now_ms()
        if isinstance(delta, Reasoning):
            # The silence before a thought counts: some providers send only summaries.
            return Reasoning(delta.text, self._clock_ms - since)
        if isinstance(delta, Text):
            self._text_chars += len(delta.text)
            return Data(delta.text) if self._is_json else delta
        return delta


def _now_ms() -> int:
    return round(time.monotonic() * 1000)


class _Budget:
    """Ends an answer that would otherwise grow without bound."""

    def __init__(self) -> None:
        self._chars = 0
        self._parts = 0
        self._last: Content | None = None
        self._calls: set[int] = set()

    @property
    def chars_left(self) -> int:
        return limits.ANSWER_CHARS - self._chars

    def spend(self, delta: Content) -> None:
        self._chars += len(delta.text)
        if isinstance(delta, ToolCall):
            self._chars += len(delta.id) + len(delta.name)
            self._calls.add(delta.index)
        elif not (self._last and continues(self._last, delta)):
            self._parts += 1
        self._last = delta
        if self._chars > limits.ANSWER_CHARS:
            raise StreamError(Reason.LENGTH, "too many characters")
        if self._parts + len(self._calls) > limits.ANSWER_PARTS:
            raise StreamError(Reason.LENGTH, "too many parts")
