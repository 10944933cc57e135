"""Where a user stands against each limit. Days and months are UTC's."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from chatapp.accounts.models import User
from chatapp.spending.models import RUNNING, UNPRICED, Allowance, UsageRecord

Amount = int | Decimal

_PERIODS = ("daily", "monthly")
_MINUTE = timedelta(minutes=1)


class LimitStatus(NamedTuple):
    name: str  # of a field of Allowance
    limit: Amount
    used: Amount
    renews_at: datetime | None = None
    held: Amount = 0  # for answers that are running

    @property
    def label(self) -> str:
        return str(Allowance._meta.get_field(self.name).verbose_name)  # type: ignore[union-attr]

    @property
    def is_budget(self) -> bool:
        return self.name.startswith(_PERIODS)

    @property
    def counts_messages(self) -> bool:
        return self.name == "messages_per_minute"

    @property
    def counted(self) -> Amount:
        return self.used + self.held

    @property
    def is_reached(self) -> bool:
        return self.counted >= self.limit

    @property
    def lifts_at(self) -> datetime | None:
        """None if it waits for a running answer to end or, at zero, for an admin."""
        return self.renews_at if self.used >= self.limit > 0 else None


class OverLimitError(Exception):
    def __init__(self, status: LimitStatus) -> None:
        super().__init__(status.name)
        self.status = status


class Limits:
    """One user's. With none set, nothing is counted."""

    def __init__(self, user_id: int) -> None:
        rows = {
            row.user_id: row
            for row in Allowance.objects.filter(Q(user=user_id) | Q(user=None))
        }
        if user_id in rows and rows[user_id].ignores_defaults:
            rows.pop(None, None)
        self._limits: dict[str, Amount] = {
            name: limit
            for row in filter(None, [rows.get(None), rows.get(user_id)])
            for name in Allowance.LIMITS
            if (limit := getattr(row, name)) is not None
        }
        self._records = UsageRecord.objects.filter(user=user_id)

    @property
    def has_budget(self) -> bool:
        return any(name.startswith(_PERIODS) for name in self._limits)

    def statuses(self) -> list[LimitStatus]:
        return [*self._pace(), *self.budgets()]

    def budgets(self) -> Iterator[LimitStatus]:
        for period, (start, end) in periods().items():
            names = {unit: f"{period}_{unit}" for unit in ("tokens", "cost")}
            if self._limits.keys() & names.values():
                spent, held = self.used_since(start), self._held()
                for unit, name in names.items():
                    if (limit := self._limits.get(name)) is not None:
                        yield LimitStatus(name, limit, spent[unit], end, held[unit])

    def used_since(self, start: datetime) -> dict[str, Amount]:
        return used(self._records, start)

    def _held(self) -> dict[str, Amount]:
        return self._records.filter(status=RUNNING).aggregate(
            tokens=Sum("held_tokens", default=0), cost=Sum("held_cost", default=0)
        )

    def _pace(self) -> Iterator[LimitStatus]:
        if (limit := self._limits.get("messages_per_minute")) is not None:
            lately = self._records.filter(
                started_at__gt=timezone.now() - _MINUTE,
                is_tool_round=False,
                is_title=False,
            )
            times = sorted(lately.values_list("started_at", flat=True))
            freed_at = times[-int(limit) :][0] + _MINUTE if times else None
            yield LimitStatus("messages_per_minute", limit, len(times), freed_at)
        if (limit := self._limits.get("concurrent_answers")) is not None:
            running = self._records.filter(status=RUNNING).count()
            yield LimitStatus("concurrent_answers", limit, running)


def used(records: QuerySet[UsageRecord], since: datetime) -> dict[str, Amount]:
    return records.filter(started_at__gte=since).aggregate(
        tokens=Sum(F("input_tokens") + F("output_tokens"), default=0),
        cost=Sum("cost", default=0),
        unpriced=Count("id", filter=UNPRICED),
    )


def lock(user_id: int) -> bool:
    """Puts a user's requests in order, in every process. False if they are disabled."""
    user = User.objects.filter(id=user_id, is_active=True)
    return bool(user.select_for_update(no_key=True).values_list("id"))


def enforce(statuses: list[LimitStatus]) -> None:
    """Raises for the limit that will hold the longest."""
    if reached := [s for s in statuses if s.is_reached]:
        now = timezone.now()
        longest = max(reached, key=lambda s: (not s.limit, s.lifts_at or now))
        raise OverLimitError(longest)


def periods() -> dict[str, tuple[datetime, datetime]]:
    day = datetime.combine(timezone.now(), datetime.min.time(), UTC)
    month = day.replace(day=1)
    next_month = (month + timedelta(days=31)).replace(day=1)
    return {"daily": (day, day + timedelta(days=1)), "monthly": (month, next_month)}
