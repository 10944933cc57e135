"""Reasoning that a model writes into its text, between <think> tags."""

from collections.abc import Iterator
from enum import Enum, auto

from streaming.deltas import Content, Reasoning, Text

_OPEN, _CLOSE = "<think>", "</think>"
_LEADING_BLANKS = 16


class _State(Enum):
    START = auto()
    THINKING = auto()
    ANSWERING = auto()


class ThinkSplitter:
    """Only a tag that opens the answer counts: a later one is being talked about."""

    def __init__(self) -> None:
        self._state = _State.START
        self._held = ""  # what may yet turn out to be a tag

    def feed(self, delta: Content) -> Iterator[Content]:
        if self._state is _State.ANSWERING or not isinstance(delta, Text):
            yield delta
        else:
            yield from self._split(delta.text)

    def _split(self, text: str) -> Iterator[Content]:
        self._held += text
        if self._state is _State.START:
            self._look_for_opener()
        if self._state is _State.THINKING:
            yield from self._read_thought()
        if self._state is _State.ANSWERING:
            yield from self.flush()

    def flush(self) -> Iterator[Content]:
        held, self._held = self._held, ""
        if held:
            yield Reasoning(held) if self._state is _State.THINKING else Text(held)

    def _look_for_opener(self) -> None:
        start = self._held[:_LEADING_BLANKS].lstrip() + self._held[_LEADING_BLANKS:]
        if start.startswith(_OPEN):
            self._state, self._held = _State.THINKING, start.removeprefix(_OPEN)
        elif not _OPEN.startswith(start):
            self._state = _State.ANSWERING

    def _read_thought(self) -> Iterator[Content]:
        thought, closed, self._held = self._held.partition(_CLOSE)
        if closed:
            self._state = _State.ANSWERING
        elif (at := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[at:]):
            thought, self._held = thought[:at], thought[at:]
        if thought:
            yield Reasoning(thought)
