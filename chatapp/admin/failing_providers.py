"""Which providers are failing, by what is already known. It waits for none."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Max, Q
from django.utils import timezone
from django.utils.translation import gettext

from chatapp.catalog import source
from chatapp.catalog.models import Provider
from chatapp.review.wording import describe_reason
from chatapp.spending.models import UsageRecord
from streaming.reasons import Reason

# What a user or Holdfast itself brought about says nothing of a provider.
_FAULTS = {
    *(Reason.DEADLINE, Reason.RATE_LIMITED, Reason.QUOTA_EXHAUSTED),
    *(Reason.KEY_REFUSED, Reason.MODEL_UNAVAILABLE, Reason.UPSTREAM_UNREACHABLE),
    *(Reason.UPSTREAM_ERROR, Reason.UPSTREAM_CLOSED, Reason.INVALID_UTF8),
    *(Reason.OVERSIZED_RECORD, Reason.TRUNCATED_RECORD, Reason.SCHEMA_REJECTED),
}
_SUCCESSES = {"", Reason.LENGTH}

_REMEMBERED = timedelta(days=1)  # so that the night's failure is there in the morning
_LATELY = timedelta(hours=1)
# A provider that fails now and then counts too, but not for one bad moment.
_FEWEST_FAILURES, _FAILING_SHARE = 3, 0.25


class Failure(NamedTuple):
    provider: Provider
    problem: str
    # These are known only where requests failed.
    reason: str = ""
    latest: datetime | None = None
    failed: int = 0
    asked: int = 0


def failing_among(providers: list[Provider]) -> list[Failure]:
    outcomes = _outcomes()
    found = (_of_requests(p, outcomes[p.name]) or _of_setup(p) for p in providers)
    return [failure for failure in found if failure]


def _outcomes() -> dict[str, list[Any]]:
    """By provider, a row for each model and reason."""
    now = timezone.now()
    ended = UsageRecord.objects.filter(
        started_at__range=(now - _REMEMBERED, now), reason__in=_FAULTS | _SUCCESSES
    ).exclude(ended_at=None)
    by_provider = defaultdict(list)
    for row in ended.values("model", "reason").annotate(
        count=Count("id"),
        lately=Count("id", filter=Q(ended_at__gt=now - _LATELY)),
        latest=Max("ended_at"),
    ):
        by_provider[row["model"].partition(":")[0]].append(row)
    return by_provider


def _of_requests(provider: Provider, outcomes: list[Any]) -> Failure | None:
    faults = [row for row in outcomes if row["reason"] in _FAULTS]
    if not faults:
        return None
    newest = max(faults, key=lambda row: row["latest"])
    is_down = all(row["latest"] <= newest["latest"] for row in outcomes)
    many = max(_FEWEST_FAILURES, _FAILING_SHARE * _sum(outcomes, "lately"))
    if not (is_down or _sum(faults, "lately") >= many):
        return None
    reason, counts = newest["reason"], (_sum(faults, "count"), _sum(outcomes, "count"))
    return Failure(provider, describe_reason(reason), reason, newest["latest"], *counts)


def _sum(outcomes: list[Any], name: str) -> int:
    return sum(row[name] for row in outcomes)


def _of_setup(provider: Provider) -> Failure | None:
    """With no model on offer a provider gets no requests, and so none fails."""
    its = source.of(provider)
    if its is None:
        unreadable = gettext("An admin needs to enter the key of %s again.")
        return Failure(provider, unreadable % provider.name)
    if its.named or not provider.offers_all:
        return None
    reason = its.listing.failure
    its.listing.refresh()  # on its own thread, for the next look
    if reason is None:
        return None
    unlisted = gettext("Its models could not be listed.")
    return Failure(provider, f"{unlisted} {describe_reason(reason)}")
