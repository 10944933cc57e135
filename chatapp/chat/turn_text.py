"""The text of a whole turn: an answer with its tool rounds and continuations."""

from chatapp.chat import long_texts
from chatapp.chat.models import Message, Role, Status
from streaming.deltas import text_of
from streaming.turn import Answer, join_answers


def turn_text(message: Message) -> str:
    """The markdown from the turn's start to this message's end, with no reasoning."""
    answers = [
        Answer(each.content, is_cut=each.status != Status.COMPLETE)
        for each in _turn_up_to(message)
    ]
    plain = "".join(text_of(answer.content) for answer in answers)
    return long_texts.tidy(message.conversation.owner_id, join_answers, answers, plain)


def _turn_up_to(message: Message) -> list[Message]:
    turn = [message]
    while (parent := turn[0].parent) and parent.role == message.role == Role.ASSISTANT:
        turn.insert(0, parent)
    return turn
