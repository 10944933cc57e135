"""Making, finding and revoking keys."""

import secrets
from hashlib import sha256
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.api_keys.models import Audience, Key, Policy
from chatapp.chat.ending import end_answer
from chatapp.spending import allowances
from chatapp.spending.models import RUNNING, UsageRecord
from streaming.reasons import Reason

_PREFIX = "holdfast-"


class KeyRefusedError(Exception):
    """Its message says why no key was made."""


class MadeAlreadyError(KeyRefusedError):
    """The same form has come again."""


class KeyTicket(NamedTuple):
    """A stream stays open while its key would still be let in."""

    holder: UUID
    owner_id: int
    check_seconds: float = limits.API_KEY_CHECK_SECONDS

    def is_valid(self) -> bool:
        return _usable().filter(id=self.holder).exists() and admits(self.owner_id)


def admits(user_id: int) -> bool:
    audience = Policy.objects.values_list("audience", flat=True).first()
    if audience == Audience.GROUPS:
        return Policy.objects.filter(groups__user=user_id).exists()
    return audience != Audience.NOBODY


@transaction.atomic
def create(owner: User, name: str, key_id: UUID | None = None) -> str:
    """Gives the key, which can never be had again."""
    if not (allowances.lock(owner.id) and admits(owner.id)):
        raise KeyRefusedError(gettext("The API is not open to this account."))
    if key_id and Key.objects.filter(id=key_id).exists():
        raise MadeAlreadyError(
            gettext(
                "This key has been made already, and is shown only once. "
                "If you do not have it, revoke it and make another."
            )
        )
    if owner.api_keys.filter(revoked_at=None).count() >= limits.API_KEYS:
        too_many = gettext("An account can have up to %d keys. Revoke one first.")
        raise KeyRefusedError(too_many % limits.API_KEYS)
    secret = _PREFIX + secrets.token_hex(24)
    owner.api_keys.create(
        id=key_id or uuid4(), name=name, digest=_digest(secret), ending=secret[-4:]
    )
    return secret


def find(secret: str) -> Key | None:
    return _usable().select_related("owner").filter(digest=_digest(secret)).first()


def revoke(key: Key, reason: Reason) -> None:
    """Its running answers stop too, or a key that has leaked would go on spending."""
    Key.objects.filter(id=key.id, revoked_at=None).update(revoked_at=timezone.now())
    running = UsageRecord.objects.filter(user=key.owner_id, status=RUNNING)
    for answer_id in running.filter(api_key=key).values_list("answer_id", flat=True):
        if answer_id:
            end_answer(answer_id, reason)


def _usable() -> QuerySet[Key]:
    return Key.objects.filter(revoked_at=None, owner__is_active=True)


def _digest(secret: str) -> str:
    """A key is too random to be guessed, so it needs no salt and no slow hash."""
    return sha256(secret.encode()).hexdigest()
