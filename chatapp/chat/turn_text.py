"""The text of a whole turn: an answer with its tool rounds and continuations."""

from collections.abc import Sequence

from django.utils.translation import gettext

from chatapp.chat import long_texts
from chatapp.chat.models import Message, Role, Status
from streaming.deltas import Data, Source, sources_of, text_of
from streaming.fences import with_fence_closed
from streaming.source_list import as_markdown
from streaming.turn import Answer, join_answers


def turn_text(message: Message) -> str:
    """The markdown from the turn's start to this message's end, with no reasoning."""
    return joined_text(_turn_up_to(message), message.conversation.owner_id)


def joined_text(turn: Sequence[Message], owner_id: int) -> str:
    answers = [Answer(m.content, is_cut=m.status != Status.COMPLETE) for m in turn]
    plain = "".join(text_of(answer.content) for answer in answers)
    text = long_texts.tidy(owner_id, join_answers, answers, plain)
    sources = [source for answer in answers for source in sources_of(answer.content)]
    is_json = any(Data in map(type, answer.content) for answer in answers)
    if is_json or not sources:
        return text
    text = long_texts.tidy(owner_id, with_fence_closed, text, text)
    return f"{text.rstrip()}\n\n{source_list(sources)}"


def source_list(sources: Sequence[Source]) -> str:
    return "\n\n".join([gettext("Sources:"), as_markdown(sources)])


def _turn_up_to(message: Message) -> list[Message]:
    turn = [message]
    while (parent := turn[0].parent) and parent.role == message.role == Role.ASSISTANT:
        turn.insert(0, parent)
    return turn
