"""This month's cost by user, against their budgets."""

from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.utils import timezone

from chatapp.accounts.models import User
from chatapp.review import totals
from chatapp.review.totals import NANO, Figures
from chatapp.spending.models import Allowance

_SHOWN = 10  # the dashboard has everyone
_NEARLY_SPENT = 80  # per cent: early enough to raise a budget before it refuses anyone


class Spender(NamedTuple):
    user: User | None  # None stands for all deleted accounts
    cost: Decimal | None  # None if nothing that they used has a price
    budget: Decimal | None

    @property
    def percent(self) -> int | None:
        """Rounded down, so that 100 means that the budget is used up."""
        if self.budget is None:
            return None
        return int(100 * (self.cost or 0) / self.budget) if self.budget else 100

    @property
    def level(self) -> str:
        if (self.percent or 0) >= 100:
            return "spent"
        return "nearly" if (self.percent or 0) >= _NEARLY_SPENT else ""


class Month(NamedTuple):
    first_day: date
    cost: Decimal | None
    spenders: list[Spender]  # those near their budgets first, and then by cost
    others: int
    unpriced_models: list[str]


def this_month(*, with_budgets: bool) -> Month:
    today = timezone.now().date()
    first = today.replace(day=1)
    summed = totals.over([first + timedelta(days=n) for n in range(today.day)])
    spenders = _spenders(summed["user"], with_budgets=with_budgets)
    spenders.sort(key=lambda spender: (not spender.level, -(spender.cost or 0)))
    return Month(
        first,
        _cost(sum(summed["user"].values(), Counter())),
        spenders[:_SHOWN],
        len(spenders[_SHOWN:]),
        sorted(model for model, its in summed["model"].items() if its["unpriced"]),
    )


def _spenders(by_user_id: dict[str, Figures], *, with_budgets: bool) -> list[Spender]:
    users = {str(user.id): user for user in User.objects.only("username")}
    allowances = {a.user_id: a for a in Allowance.objects.all()} if with_budgets else {}
    spenders = [
        Spender(user, _cost(by_user_id[id_]), _budget(user, allowances))
        for id_, user in users.items()
        if id_ in by_user_id
    ]
    if gone := [its for id_, its in by_user_id.items() if id_ not in users]:
        spenders.append(Spender(None, _cost(sum(gone, Counter())), None))
    return spenders


def _cost(figures: Figures) -> Decimal | None:
    is_unpriced = figures["unpriced"] and not figures["cost"]
    return None if is_unpriced else Decimal(figures["cost"]) / NANO


def _budget(user: User, allowances: dict[int | None, Allowance]) -> Decimal | None:
    """As `Limits` decides it, which would take a query for each user."""
    own, defaults = allowances.get(user.id), allowances.get(None)
    if own and (own.monthly_cost is not None or own.ignores_defaults):
        return own.monthly_cost
    return defaults.monthly_cost if defaults else None
