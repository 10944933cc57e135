"""Reading an export's JSON, in which any field may be absent, null or another type."""

import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from hashlib import sha256
from typing import Any, NamedTuple

Json = dict[str, Any]

_Number = int | float | Decimal
_LATEST = datetime(2100, 1, 1, tzinfo=UTC).timestamp()


class Head(NamedTuple):
    """What an object that wraps the chats has besides them."""

    fields: Json


def text(parent: Json, *names: str) -> str:
    """The first of those fields that has any."""
    found = (parent.get(name) for name in names)
    return next((value for value in found if value and isinstance(value, str)), "")


def inner(parent: Json, name: str) -> Json:
    value = parent.get(name)
    return value if isinstance(value, dict) else {}


def objects(parent: Json, name: str) -> list[Json]:
    return [item for item in _items(parent, name) if isinstance(item, dict)]


def texts(parent: Json, name: str) -> list[str]:
    return [item for item in _items(parent, name) if isinstance(item, str)]


def number(parent: Json, name: str) -> int:
    value = parent.get(name)
    return int(value) if isinstance(value, _Number) and 0 < value < 2**31 else 0


def moment(value: object) -> datetime | None:
    """From ISO 8601, or from seconds or any thousandth of them since 1970."""
    with suppress(ValueError, OverflowError):
        if isinstance(value, str):
            at = datetime.fromisoformat(value)
            at = at if at.tzinfo else at.replace(tzinfo=UTC)
            return at if 0 < at.timestamp() < _LATEST else None
        if isinstance(value, _Number):
            scaled = (float(value) / 1000**n for n in range(4))
            in_range = (seconds for seconds in scaled if 0 < seconds < _LATEST)
            return next((datetime.fromtimestamp(s, UTC) for s in in_range), None)
    return None


def as_json(value: object) -> str:
    return json.dumps(value, default=float, ensure_ascii=False)


def digest(values: Iterable[object]) -> str:
    """A key for what has no id of its own."""
    return sha256(json.dumps(list(values), default=str).encode()).hexdigest()


def _items(parent: Json, name: str) -> list[Any]:
    value = parent.get(name)
    return value if isinstance(value, list) else []
