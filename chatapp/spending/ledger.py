"""Keeping each answer's usage record.

Until its runner reports, a record holds an estimate. So one whose process dies
is still counted.
"""

from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from chatapp.spending.models import RUNNING, UsageRecord
from streaming.events import Usage
from streaming.generation import Outcome
from streaming.meter import UsageReport
from streaming.model_facts import Prices

_NOTHING = Prices(Decimal(0), Decimal(0))


class Tariff(NamedTuple):
    prices: Prices | None  # None if the model is unpriced
    longest_answer: int = 0  # in tokens
    search_price: Decimal = Decimal(0)  # for a thousand

    def cost(self, input_tokens: int, output_tokens: int) -> Decimal:
        return (self.prices or _NOTHING).cost(Usage(input_tokens, output_tokens))

    def as_fields(self) -> dict[str, Any]:
        prices = self.prices or _NOTHING
        return {
            "input_price": prices.input,
            "output_price": prices.output,
            "cached_price": prices.cached,
            "cache_write_price": prices.cache_write,
            "search_price": self.search_price,
            "is_free": bool(self.prices) and not (prices.input or prices.output),
        }


def begin(user_id: int, answer_id: int, model: str, *, is_tool_round: bool) -> None:
    UsageRecord.objects.create(
        user_id=user_id, answer_id=answer_id, model=model, is_tool_round=is_tool_round
    )


def charge_to_key(answer_id: int, key_id: UUID) -> None:
    _record_of(answer_id).update(api_key=key_id)


def hold(answer_id: int, tariff: Tariff, input_tokens: int) -> None:
    """Set aside what the answer may use, so that no other request counts on it."""
    _record_of(answer_id).update(
        held_tokens=input_tokens + tariff.longest_answer,
        held_cost=tariff.cost(input_tokens, tariff.longest_answer),
    )


def user_of_unasked_round(answer_id: int) -> int | None:
    rounds = _record_of(answer_id).filter(is_tool_round=True, asked_at=None)
    return rounds.values_list("user", flat=True).first()


def asking(answer_id: int, tariff: Tariff, input_tokens: int) -> bool:
    """The prompt counts from now on. False means that the answer has ended."""
    running = _record_of(answer_id).filter(status=RUNNING)
    return bool(
        running.update(
            asked_at=timezone.now(),
            input_tokens=input_tokens,
            is_estimated=True,
            cost=tariff.cost(input_tokens, 0),
            held_tokens=tariff.longest_answer,
            held_cost=tariff.cost(0, tariff.longest_answer),
            **tariff.as_fields(),
        )
    )


def end(answer_id: int, status: str, reason: str, guessed_output: int) -> None:
    if record := _record_of(answer_id).select_for_update().first():
        record.status, record.reason, record.ended_at = status, reason, timezone.now()
        record.held_tokens, record.held_cost = 0, Decimal(0)
        record.output_tokens = guessed_output
        _save_priced(record)


def report(answer_id: int, usage: UsageReport) -> None:
    """After the end, since Stop does not wait for the runner."""
    if record := _record_of(answer_id).select_for_update().first():
        _save_usage(record, usage)


def add(record: UsageRecord, tariff: Tariff, outcome: Outcome) -> None:
    """For a call that was no answer."""
    for name, value in tariff.as_fields().items():
        setattr(record, name, value)
    record.status = "interrupted" if outcome.reason else "complete"
    record.reason = outcome.reason or ""
    record.asked_at, record.ended_at = record.started_at, timezone.now()
    _save_usage(record, outcome.usage or UsageReport())


def recent_models(user_id: int, among: int) -> list[str]:
    """Those of the user's latest answers in the page, the latest first."""
    records = UsageRecord.objects.filter(user=user_id, api_key=None)
    answers = records.exclude(answer_id=None)
    models = answers.order_by("-started_at").values_list("model", flat=True)[:among]
    return list(dict.fromkeys(models))


def _record_of(answer_id: int) -> QuerySet[UsageRecord]:
    return UsageRecord.objects.filter(answer_id=answer_id)


def _save_usage(record: UsageRecord, usage: UsageReport) -> None:
    record.tokens = usage.tokens
    record.is_estimated = usage.is_estimated
    record.first_token_ms = usage.first_token_ms
    record.request_id = usage.request_id
    _save_priced(record)


def _save_priced(record: UsageRecord) -> None:
    record.cost = record.prices.cost(record.tokens)
    record.save()
