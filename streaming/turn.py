"""Joining the answers of one turn: its tool rounds and its continuations."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from streaming import continuation
from streaming.deltas import Content, Data, Search, Text, ToolCall, sources_of, text_of
from streaming.fences import with_fence_closed
from streaming.source_list import with_numbers


class Answer(NamedTuple):
    content: Sequence[Content]
    is_cut: bool


def join_answers(answers: Sequence[Answer]) -> str:
    """Their markdown, with no reasoning."""
    passages, is_json = [""], False
    for content, is_cut in answers:
        first, *after_calls = _between_calls(with_source_numbers(content))
        join = continuation.join_json if is_json else continuation.join
        passages[-1] = join(passages[-1], first, rest_is_cut=is_cut)
        passages += after_calls
        is_json = not after_calls and (is_json or Data in map(type, content))
    said = [passage for passage in passages if passage.strip()]
    if len(said) < 2:
        return "".join(said).lstrip("\n")
    paragraphs = [*map(with_fence_closed, said[:-1]), said[-1]]
    return "\n\n".join(paragraph.lstrip("\n") for paragraph in paragraphs)


def with_source_numbers(content: Sequence[Content]) -> list[Content]:
    sources, start = sources_of(content), 0
    numbered: list[Content] = []
    for part in content:
        if isinstance(part, Text):
            numbered.append(Text(with_numbers(part.text, start, sources)))
            start += len(part.text)
        else:
            numbered.append(part)
    return numbered


def _between_calls(content: Sequence[Content]) -> Iterator[str]:
    start = 0
    for at, part in enumerate(content):
        if isinstance(part, ToolCall | Search):
            yield text_of(content[start:at])
            start = at
    yield text_of(content[start:])
