"""Starting an answer, for any caller: by the rules, and once for each request."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction

from chatapp.accounts.models import User
from chatapp.catalog.toolbox import Toolbox
from chatapp.chat import calls, queue, turns
from chatapp.chat.models import Call, CallState, Conversation, Message
from chatapp.chat.prompts import prompt_after
from chatapp.live.admission import Launcher
from chatapp.live.requests import (
    AnswerRequest,
    CheckedRequest,
    Refusal,
    RefusedError,
    check,
    choose_offer,
)
from chatapp.spending import allowances, ledger
from streaming.meter import guess_input


def start_answer(runtime: Launcher, user: User, request: AnswerRequest) -> Message:
    """Store any question, and launch its answer. A repeat gets the first one's answer.

    After a RefusedError, NoRoomError or OverLimitError, nothing is stored.
    """
    key = request.key(user)
    earlier = Message.objects.filter(request_key=key, conversation__owner=user)
    if answer := earlier.first():
        return answer
    checked = check(user, request)
    limits = allowances.Limits(user.id)
    # Read before the transaction, which on SQLite holds up every answer.
    input_tokens = _guess_input(checked) if limits.has_budget else None

    with runtime.admit() as launch:
        with transaction.atomic():
            lock(user)
            if answer := earlier.first():  # the same request, at the same moment
                return answer
            allowances.enforce(limits.statuses())
            answer = _store(checked, key)
            if request.queued and not queue.take(request.queued, answer):
                raise RefusedError(Refusal.OUT_OF_DATE)
            if input_tokens is not None:
                ledger.hold(answer.id, checked.offer.tariff, input_tokens)
        # Nothing may fail between commit and launch, or nobody would run it.
        launch(answer.id, checked.offer, user.id)
    return answer


def decide_call(
    runtime: Launcher, user: User, call: Call, model: str, decision: calls.Decision
) -> None:
    """If the round that may follow is refused, the call goes on waiting."""
    offer = choose_offer(user, model, usual=call.answer.model)
    if (
        decision is not calls.Decision.DENY
        and call.state == CallState.AWAITING
        and not Toolbox(user.id).picked([call.part.name])
    ):
        raise RefusedError(Refusal.TOOL_AWAY)
    with runtime.admit() as launch:
        with transaction.atomic():
            lock(user)
            statuses = allowances.Limits(user.id).statuses()
            if answer_id := calls.decide(call, decision, offer.key):
                allowances.enforce([s for s in statuses if not s.counts_messages])
        if answer_id:
            launch(answer_id, offer, user.id)


def _guess_input(request: CheckedRequest) -> int:
    prompt = prompt_after(
        request.chat, request.parent_id, request.offer, question=request.question
    )
    return guess_input(prompt)


def _store(request: CheckedRequest, key: UUID) -> Message:
    chat, parent_id, model = request.chat, request.parent_id, request.offer.key
    if chat.created_at:
        choices = {n: getattr(chat, n) for n in ("parameters", "time_zone", "tools")}
        Conversation.objects.filter(id=chat.id).update(**choices, kept_answer=None)
    if request.question is None:
        return turns.answer(chat, parent_id, model, key)
    if chat.created_at is None:
        return turns.begin(chat, request.question, model, key)
    return turns.ask(chat, parent_id, request.question, model, key)


def lock(user: User) -> None:
    if not allowances.lock(user.id):  # disabled since this request came in
        raise PermissionDenied
