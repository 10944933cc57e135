"""A lease says that some process still runs an answer.

Every time here is the database's, so that the processes' clocks need not agree.
"""

from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Expression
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


def expired() -> list[int]:
    lapsed = Message.objects.filter(status=Status.STREAMING, lease_expires_at__lt=Now())
    return sorted(lapsed.values_list("id", flat=True))
