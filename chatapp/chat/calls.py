"""The life of a tool call, which runs at most once.

A round that ends in calls is complete, and its calls await the user or are approved.
When none awaits, they are handed to one new answer. Only that answer's runner ever
runs them: it records the intent, runs the tool, and records the result.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from django.db import transaction

from chatapp.chat import turns
from chatapp.chat.models import Call, CallState, Conversation, Message
from streaming.tools.base import Result


class Decision(Enum):
    DENY = auto()
    ALLOW = auto()
    ALLOW_FOR_CHAT = auto()  # this call, and any other of the same tool


class Verdict(NamedTuple):
    """What is to become of a call that the model has just made."""

    state: CallState
    error: str = ""  # why it cannot run


def record(answer: Message, verdicts: Sequence[Verdict]) -> None:
    answer.calls.bulk_create(
        Call(answer=answer, number=n, state=state, result=error, is_error=bool(error))
        for n, (state, error) in enumerate(verdicts)
    )


@transaction.atomic
def decide(call: Call, decision: Decision, model: str) -> int | None:
    """Returns the answer to launch, if this was the last call to await a decision."""
    turns.touch(call.answer.conversation_id)  # its lock puts decisions in order
    awaiting = call.answer.calls.filter(state=CallState.AWAITING)
    if not awaiting.filter(id=call.id).exists():
        return None
    ids = [call.id]
    if decision is Decision.ALLOW_FOR_CHAT:
        ids = [it.id for it in awaiting if it.part.name == call.part.name]
        chat = Conversation.objects.filter(id=call.answer.conversation_id)
        chat.update(allowed_tools=sorted({*chat.get().allowed_tools, call.part.name}))
    state = CallState.DENIED if decision is Decision.DENY else CallState.APPROVED
    awaiting.filter(id__in=ids).update(state=state)
    return hand_over(call.answer, model)


def hand_over(answer: Message, model: str) -> int | None:
    """The answer that runs these calls, made if need be. None while any awaits."""
    calls = list(answer.calls.all())
    if not calls or any(call.state == CallState.AWAITING for call in calls):
        return None
    if calls[0].runner_id:
        return calls[0].runner_id
    runner = turns.next_round(answer, model)
    answer.calls.update(runner=runner)
    return runner.id


def due(runner_id: int) -> list[Call]:
    approved = Call.objects.filter(runner=runner_id, state=CallState.APPROVED)
    return list(approved.select_related("answer"))


def begin(call: Call) -> bool:
    """Record the intent. False means that the call was cancelled, and must not run."""
    # Running already means that this was committed, and the acknowledgement lost.
    states = [CallState.APPROVED, CallState.RUNNING]
    return _change(call, states, state=CallState.RUNNING)


def finish(call: Call, result: Result) -> None:
    text, is_error, quotes, sources = result
    changes = {"result": text, "is_error": is_error, "quotes": list(quotes)}
    changes["sources"] = [[it.number, it.url, it.title] for it in sources]
    _change(call, [CallState.RUNNING], state=CallState.DONE, **changes)


@transaction.atomic
def _change(call: Call, states: list[CallState], **changes: object) -> bool:
    turns.touch(call.answer.conversation_id)
    return bool(Call.objects.filter(id=call.id, state__in=states).update(**changes))
