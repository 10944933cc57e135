"""The text of a whole turn: an answer with its tool rounds and continuations."""

from collections.abc import Iterator, Sequence

from chatapp.chat.models import Message, Role, Status
from streaming import continuation
from streaming.deltas import Content, Data, ToolCall, text_of
from streaming.fences import with_fence_closed


def turn_text(message: Message) -> str:
    """The markdown from the turn's start to this message's end, with no reasoning."""
    passages, is_json = [""], False
    for each in _turn_up_to(message):
        is_cut = each.status != Status.COMPLETE
        content = each.content
        first, *after_calls = _between_calls(content)
        join = continuation.join_json if is_json else continuation.join
        passages[-1] = join(passages[-1], first, rest_is_cut=is_cut)
        passages += after_calls
        is_json = not after_calls and (is_json or Data in map(type, content))
    said = [passage for passage in passages if passage.strip()]
    if len(said) < 2:
        return "".join(said)
    paragraphs = [*map(with_fence_closed, said[:-1]), said[-1]]
    return "\n\n".join(paragraph.lstrip("\n") for paragraph in paragraphs)


def _turn_up_to(message: Message) -> list[Message]:
    turn = [message]
    while (parent := turn[0].parent) and parent.role == message.role == Role.ASSISTANT:
        turn.insert(0, parent)
    return turn


def _between_calls(content: Sequence[Content]) -> Iterator[str]:
    start = 0
    for at, part in enumerate(content):
        if isinstance(part, ToolCall):
            yield text_of(content[start:at])
            start = at
    yield text_of(content[start:])
