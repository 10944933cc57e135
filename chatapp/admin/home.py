"""What needs attention. It holds no user's words, and so logs no read."""

from typing import Any

from django.db.models import Count, Min, Q

from chatapp.accounts.models import User
from chatapp.admin.failing_providers import failing_among
from chatapp.admin.month import this_month
from chatapp.catalog import menu
from chatapp.chat.models import Case, CaseState
from chatapp.review.access import READ_CHATS, SEE_USAGE
from streaming.reasons import Reason

_NAMED = 3


def attention_for(user: User) -> dict[str, Any]:
    """Each item is there only for someone who may open the page behind it."""
    items: dict[str, Any] = {}
    if _may_view(user, "accounts", "user"):
        items["waiting"] = _waiting()
    if user.has_perm(READ_CHATS):
        items["cases"] = _open_cases()
    if _may_view(user, "catalog", "provider"):
        in_use = menu.in_use()
        items["providers"] = {"in_use": in_use, "failing": failing_among(in_use)}
    if user.has_perm(SEE_USAGE):
        items["sees_budgets"] = _may_view(user, "spending", "allowance")
        items["month"] = this_month(with_budgets=items["sees_budgets"])
    return items


def _may_view(user: User, app: str, model: str) -> bool:
    """As in Django's admin, whoever may change something may see it."""
    return any(user.has_perm(f"{app}.{verb}_{model}") for verb in ("view", "change"))


def _waiting() -> dict[str, Any]:
    users = User.objects.filter(awaits_approval=True).order_by("date_joined")
    return {"count": users.count(), "first": list(users[:_NAMED])}


def _open_cases() -> dict[str, Any]:
    """Between them, the two counts are what the queue lists at first."""
    return Case.objects.filter(state=CaseState.OPEN).aggregate(
        reported=Count("reported_at"),
        oldest=Min("reported_at"),
        incomplete=Count(
            "pk", filter=Q(reported_at=None) & ~Q(reason=Reason.USER_CANCEL)
        ),
    )
