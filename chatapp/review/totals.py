"""Usage added up. A finished day is summed once, so a long history costs no more."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db import models
from django.db.models import Count, Max, Q, Sum, When
from django.utils import timezone

from chatapp.review.models import DaySummary
from chatapp.spending.models import RUNNING, UNPRICED, UsageRecord

WAITS_MS = (250, 500, 1000, 2000, 5000, 10_000, 30_000)  # each band's upper end
NANO = 10**9  # costs are whole numbers here, so that they add up exactly

_LATE_REPORTS = timedelta(minutes=1)  # a stopped answer's usage follows its end

Figures = Counter[str]
Totals = dict[str, dict[str, Figures]]  # by facet, then by that facet's value


def over(days: Sequence[date]) -> Totals:
    kept = DaySummary.objects.filter(day__range=(days[0], days[-1]))
    by_day = dict(kept.values_list("day", "totals"))
    past = [day for day in days if day <= timezone.now().date()]
    finished = []
    for day in past:
        if day not in by_day:
            by_day[day], is_finished = _sum_up(day)
            if is_finished:
                finished.append(DaySummary(day, by_day[day]))
    DaySummary.objects.bulk_create(finished, ignore_conflicts=True)

    totals = _empty()
    for day in past:
        for facet, values in by_day[day].items():
            for value, figures in values.items():
                totals[facet][value].update(figures)
    return totals


def span(first: date, last: date) -> tuple[datetime, datetime]:
    start, end = first, last + timedelta(days=1)
    return datetime.combine(start, time.min, UTC), datetime.combine(end, time.min, UTC)


def _sum_up(day: date) -> tuple[Totals, bool]:
    """Also says whether nothing more can happen to that day."""
    settled_by = timezone.now() - _LATE_REPORTS
    start, end = span(day, day)
    totals, is_finished = _empty(), end < settled_by
    for group in _groups(start, end):
        status = group["status"]
        if status == RUNNING or group["ended"] > settled_by:
            is_finished = False
        figures = {
            "answers": group["answers"],
            status: group["answers"],
            "input_tokens": group["input"],
            "output_tokens": group["output"],
            "estimated": group["estimated"],
            "unpriced": group["unpriced"],
            "cost": round(group["spent"] * NANO),
        }
        facets = {
            "day": day,
            "outcome": f"{status} {group['reason']}",
            "wait": group["wait"],
            "model": group["model"],
            "user": group["user"],
        }
        for facet, value in facets.items():
            totals[facet][str(value)].update(figures)
    return totals, is_finished


def _groups(start: datetime, end: datetime) -> Any:
    bands = (When(first_token_ms__lt=ms, then=n) for n, ms in enumerate(WAITS_MS))
    wait = models.Case(*bands, When(first_token_ms__gte=0, then=len(WAITS_MS)))
    return (
        UsageRecord.objects.filter(started_at__gte=start, started_at__lt=end)
        .values("user", "model", "status", "reason", wait=wait)
        .annotate(
            answers=Count("answer_id"),
            input=Sum("input_tokens"),
            output=Sum("output_tokens"),
            estimated=Count("id", filter=Q(is_estimated=True)),
            unpriced=Count("id", filter=UNPRICED),
            spent=Sum("cost"),
            ended=Max("ended_at"),
        )
    )


def _empty() -> Totals:
    return defaultdict(lambda: defaultdict(Counter))
