"""Reasoning that a model writes into its text, up to a </think> tag.

Many chat templates put the opening tag in the prompt, so that only the closing one
arrives. Until it does, nothing tells the reasoning from an answer: it is passed on as
text, and `WasReasoning` takes it back.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto

from streaming import limits
from streaming.deltas import Content, Reasoning, Text, WasReasoning, split
from streaming.providers.joining import join_adjacent
from streaming.think_mentions import CLOSE, OPEN, Mentions

# Blanks are held in case a tag follows. No template writes more than a few.
_LEADING_BLANKS = re.compile(r"\s{0,64}")


class _State(Enum):
    START = auto()  # of the text, or of what follows a block: a block may open
    THINKING = auto()  # inside a block
    UNSURE = auto()  # text, unless a closing tag follows
    ANSWERING = auto()  # text for good


class ThinkSplitter:
    """Gives the same parts wherever the deltas are cut."""

    def __init__(self, *, may_take_back: bool = True) -> None:
        self._may_take_back = may_take_back
        self._state = _State.START
        self._held = ""  # what may yet turn out to be a tag
        self._mentions = Mentions()
        self._has_reasoned = False  # after that, a lone closing tag is only text
        self._separator = ""  # between one block's words and the next one's

    def feed(self, delta: Content) -> Iterator[Content]:
        if isinstance(delta, Text):
            yield from join_adjacent(self._split_in_pieces(delta))
            return
        if delta.text or not isinstance(delta, Reasoning):
            self._has_reasoned = True
            if self._state is _State.UNSURE:  # only unbroken text can be taken back
                yield from self.flush()
                self._state = _State.ANSWERING
        yield delta

    def flush(self) -> Iterator[Content]:
        yield from self._split(is_last=True)

    def _split_in_pieces(self, text: Text) -> Iterator[Content]:
        """Since each tag copies what follows it."""
        for piece in split(text, limits.CHUNK_CHARS):
            self._held += piece.text
            yield from self._split(is_last=False)

    def _split(self, *, is_last: bool) -> Iterator[Content]:
        """Go from state to state, until one of them needs more text."""
        before = None
        while self._held and before != (self._state, len(self._held)):
            before = self._state, len(self._held)
            if self._state is _State.START:
                self._look_for_opener(is_last)
            elif self._state is _State.ANSWERING:
                text, self._held = self._held, ""
                yield Text(text)
            else:
                yield from self._read_to_closer(is_last)

    def _look_for_opener(self, is_last: bool) -> None:
        start = _LEADING_BLANKS.sub("", self._held, count=1)
        tags = [OPEN] if self._has_reasoned else [OPEN, CLOSE]
        if start.startswith(OPEN):
            self._state, self._held = _State.THINKING, start.removeprefix(OPEN)
            self._mentions = Mentions()
        elif CLOSE in tags and start.startswith(CLOSE):  # it chose not to think
            self._has_reasoned, self._held = True, start.removeprefix(CLOSE)
        elif is_last or not any(tag.startswith(start) for tag in tags):
            is_unsure = self._may_take_back and not self._has_reasoned
            self._state = _State.UNSURE if is_unsure else _State.ANSWERING

    def _read_to_closer(self, is_last: bool) -> Iterator[Content]:
        is_lone = self._state is _State.UNSURE
        end, is_closed = self._mentions.find_closer(
            self._held, is_lone=is_lone, is_last=is_last
        )
        words, self._held = self._held[:end], self._held[end:]
        if words:
            yield Text(words) if is_lone else Reasoning(self._separator + words)
            self._separator = ""
        if is_closed:
            if is_lone:
                yield WasReasoning()
            if self._mentions.has_read:
                self._separator = "\n\n"
            self._state, self._has_reasoned = _State.START, True
            self._held = self._held.removeprefix(CLOSE)
