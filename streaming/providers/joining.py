"""One delta for all the tokens of a read, so that every later step runs only once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from streaming.deltas import Reasoning, Text, ToolCall
from streaming.events import Delta
from streaming.reasons import StreamError

T = TypeVar("T", bound=Delta)
_Words = Text | Reasoning | ToolCall


def join_adjacent(deltas: Iterable[T]) -> Iterator[T | _Words]:
    """If `deltas` fails, what it gave before that still comes first."""
    run: list[_Words] = []
    try:
        for delta in deltas:
            if run and not _continues(run[0], delta):
                yield _joined(run)
                run = []
            if isinstance(delta, _Words):
                run.append(delta)
            else:
                yield delta
    except StreamError:
        if run:
            yield _joined(run)
        raise
    if run:
        yield _joined(run)


def _continues(first: _Words, delta: Delta) -> bool:
    if isinstance(first, ToolCall) and isinstance(delta, ToolCall):
        return delta.index == first.index
    return type(delta) is type(first)


def _joined(run: list[_Words]) -> _Words:
    return replace(run[0], text="".join([delta.text for delta in run]))
