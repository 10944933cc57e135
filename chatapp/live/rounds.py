"""What surrounds one generation: calls to run before it, and checks after it."""

import json
from collections.abc import Mapping, Sequence

from django.conf import settings
from django.db import transaction

from chatapp import limits
from chatapp.catalog import menu
from chatapp.catalog.offers import Offer
from chatapp.chat import calls, titles, turns
from chatapp.chat.calls import Verdict
from chatapp.chat.ending import end_answer
from chatapp.chat.models import CallState, Message
from chatapp.live.database import Database
from chatapp.spending import allowances, ledger
from streaming.deltas import ToolCall
from streaming.generation import Outcome
from streaming.meter import UsageReport, guess_input
from streaming.prompt import Prompt
from streaming.reasons import Reason
from streaming.structured.validation import problem_with_value
from streaming.tools.base import Result, Tool, arguments_in
from streaming.tools.wording import Failure


async def run_due_calls(
    database: Database, answer_id: int, tools: Mapping[str, Tool]
) -> None:
    """One after another, since a later call may count on an earlier one's effect."""
    for call in await database.run_with_retry(calls.due, answer_id):
        if not await database.run_with_retry(calls.begin, call):
            return
        result = Result(Failure.TOOL_GONE, is_error=True)
        if tool := tools.get(call.part.name):
            arguments = arguments_in(call.part.text) or {}
            result = await tool.run(arguments, settings.TUNING.tool_seconds)
        await database.run_with_retry(calls.finish, call, result)


@transaction.atomic
def check_budget(answer_id: int, offer: Offer, prompt: Prompt) -> Reason | None:
    """Count the prompt, or say why it may not be sent."""
    if user_id := ledger.user_of_unasked_round(answer_id):  # no request admitted it
        if menu.is_withdrawn(offer, user_id):
            return Reason.MODEL_UNAVAILABLE
        allowances.lock(user_id)
        if any(budget.is_reached for budget in allowances.Limits(user_id).budgets()):
            return Reason.OVER_BUDGET
    is_running = ledger.asking(answer_id, offer.tariff_for(prompt), guess_input(prompt))
    return None if is_running else Reason.STORAGE_ERROR


async def classify_calls(
    made: Sequence[ToolCall], tools: Mapping[str, Tool], owner_id: int
) -> list[Verdict]:
    """A call that cannot run needs nobody's approval: the model is told why."""
    verdicts = []
    for number, call in enumerate(made):
        if error := await _objection(number, call, tools, owner_id):
            verdicts.append(Verdict(CallState.DONE, error))
        elif tools[call.name].is_safe:
            verdicts.append(Verdict(CallState.APPROVED))
        else:
            verdicts.append(Verdict(CallState.AWAITING))
    return verdicts


async def _objection(
    number: int, call: ToolCall, tools: Mapping[str, Tool], owner_id: int
) -> str:
    if number >= limits.CALLS_PER_ROUND:
        return Failure.TOO_MANY_CALLS.format(count=limits.CALLS_PER_ROUND)
    if call.name not in tools:
        return Failure.NO_SUCH_TOOL.format(name=repr(call.name))
    if (arguments := arguments_in(call.text)) is None:
        return Failure.NOT_AN_OBJECT
    schema, value = json.dumps(tools[call.name].parameters), json.dumps(arguments)
    problem = await problem_with_value(schema, value, owner=owner_id)
    return problem and Failure.BAD_ARGUMENTS.format(problem=problem)


@transaction.atomic
def finish_round(
    answer_id: int, outcome: Outcome, verdicts: Sequence[Verdict]
) -> int | None:
    """End the answer, and return the next round if it needs nobody's approval.

    Repeating this after a lost acknowledgement returns the same round.
    """
    answers = Message.objects.filter(id=answer_id)
    if verdicts and (answer := answers.first()):
        turns.touch(answer.conversation_id)  # a chat is locked before its answers
    has_ended = end_answer(answer_id, outcome.reason, outcome.detail)
    ledger.report(answer_id, outcome.usage or UsageReport())
    if has_ended and not verdicts and outcome.reason in (None, Reason.LENGTH):
        titles.request(answer_id)
    answer = answers.first() if verdicts else None
    if answer is None or answer.reason:
        return None
    if has_ended:
        calls.record(answer, verdicts)
    if any(verdict.state == CallState.AWAITING for verdict in verdicts):
        return None
    return calls.hand_over(answer, answer.model)
