"""A lease says that some process still runs an answer.

Every time here is the database's, so that the processes' clocks need not agree.
"""

from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Expression, F
from django.db.models.functions import Now

from chatapp.chat.log import lock_streaming
from chatapp.chat.models import Message, Status


def new_expiry() -> Expression:
    return Now() + timedelta(seconds=settings.TUNING.lease_seconds)


def renew(answer_ids: Collection[int]) -> set[int]:
    """Return those that were renewed. The others have ended, or were deleted."""
    with transaction.atomic():
        held = set(lock_streaming(answer_ids))
        Message.objects.filter(id__in=held).update(lease_expires_at=new_expiry())
    return held


def touch(answer_ids: Collection[int]) -> None:
    """Change nothing, but fail if a renewal would fail."""
    with transaction.atomic():
        rows = Message.objects.filter(id__in=list(lock_streaming(answer_ids)))
        rows.update(lease_expires_at=F("lease_expires_at"))


def expired() -> list[int]:
    return _ending_within(0)


def overdue() -> list[int]:
    """Those that have gone half a lease with no renewal, the expired among them."""
    return _ending_within(settings.TUNING.lease_seconds / 2)


def _ending_within(seconds: float) -> list[int]:
    limit = Now() + timedelta(seconds=seconds)
    rows = Message.objects.filter(status=Status.STREAMING, lease_expires_at__lt=limit)
    return sorted(rows.values_list("id", flat=True))
