"""Starting an answer, for any caller: by the rules, and once for each request."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction

from chatapp.accounts.models import User
from chatapp.catalog.toolbox import Toolbox
from chatapp.chat import calls, queue, turns
from chatapp.chat.models import Call, CallState, Conversation, Message, QueuedMessage
from chatapp.chat.prompts import prompt_after
from chatapp.live.admission import Launcher, Order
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
from streaming.prompt import Prompt


class Plan(NamedTuple):
    """A request that has been checked."""

    order: Order
    prompt: Callable[[], Prompt]  # which is made only for a user with a budget
    store: Callable[[], Message]  # gives the answer, which is yet to be run


def start_answer(runtime: Launcher, user: User, request: AnswerRequest) -> Message:
    """Store any question in its chat, and launch its answer."""
    key = request.key(user)
    return start_once(runtime, user, key, partial(_plan, user, request, key))


def start_once(
    runtime: Launcher, user: User, key: UUID, make_plan: Callable[[], Plan]
) -> Message:
    """The one way that an answer is asked for. A repeat gets the first one's answer.

    After a RefusedError, NoRoomError or OverLimitError, nothing is stored.
    """
    earlier = Message.objects.filter(request_key=key, conversation__owner=user)
    if answer := earlier.first():
        return answer
    plan = make_plan()
    limits = allowances.Limits(user.id)
    # Read before the transaction, which on SQLite holds up every answer.
    prompt = plan.prompt() if limits.has_budget else None
    held = prompt and (plan.order.offer.tariff_for(prompt), guess_input(prompt))

    with runtime.admit() as launch:
        with transaction.atomic():
            lock(user)
            if answer := earlier.first():  # the same request, at the same moment
                return answer
            allowances.enforce(limits.statuses())
            answer = plan.store()
            if held:
                ledger.hold(answer.id, *held)
        # Nothing may fail between commit and launch, or nobody would run it.
        launch(answer.id, plan.order)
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
            launch(answer_id, Order(offer, user.id))


def _plan(user: User, request: AnswerRequest, key: UUID) -> Plan:
    checked = check(user, request)
    place, offer = (checked.chat, checked.parent_id), checked.offer

    def store() -> Message:
        answer = _store(checked, key)
        # A copy of this request may have been queued, just before an answer ended.
        queued = request.queued or QueuedMessage.objects.filter(request_key=key).first()
        if queued and not queue.take(queued, answer):
            raise RefusedError(Refusal.OUT_OF_DATE)
        return answer

    prompt = partial(prompt_after, *place, offer, question=checked.question)
    return Plan(Order(offer, user.id), prompt, store)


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
