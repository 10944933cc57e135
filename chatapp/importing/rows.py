"""How whatever is imported gets its id, its dates and its model."""

from contextlib import suppress
from uuid import UUID, uuid5

from django.db import models

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog.menu import IMPORTED
from chatapp.importing.formats import holdfast

_NAMESPACE = UUID("5d1c0a56-8f0e-4b8a-9d57-0c6f1f0b7a42")


def id_for(owner: User, key: str) -> UUID:
    """The same each time, which is how a second import knows what is there."""
    return uuid5(_NAMESPACE, f"{owner.id}:{key}")


def own_ids(key: str) -> list[UUID]:
    """The id in a key of ours, since an export may come back to its own site."""
    with suppress(ValueError):
        return [UUID(key.removeprefix(holdfast.PREFIX))]
    return []


def insert(row: models.Model) -> None:
    """As `loaddata` does, so that its dates stay as they are given."""
    row.save_base(raw=True, force_insert=True)


def model_key(name: str) -> str:
    return name and f"{IMPORTED}:{name[: limits.MODEL_NAME_CHARS]}"
