"""Reading a provider's JSON, in which any field may be absent, null or wrong.

A wrong type ends the answer, since skipping its record would silently drop words.
"""

import json
from typing import Any, TypeVar

import jiter

from streaming.reasons import Reason, StreamError

T = TypeVar("T", str, int, list[Any], dict[str, Any])
Json = dict[str, Any]


def parse(data: str) -> Json:
    try:
        value = _load(data)
    except (ValueError, RecursionError):
        raise StreamError(Reason.SCHEMA_REJECTED, "a record is not JSON") from None
    if not isinstance(value, dict):
        raise StreamError(Reason.SCHEMA_REJECTED, "a record is not an object")
    return value


def _load(data: str) -> Any:
    try:
        return jiter.from_json(data.encode(), cache_mode="keys")  # three times as fast
    except ValueError:
        return json.loads(data)  # it also takes half an emoji, which a token may be


def get(parent: Json, name: str, kind: type[T]) -> T:
    """The field's value, or the kind's empty value when it is absent or null."""
    value = parent.get(name)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise StreamError(Reason.SCHEMA_REJECTED, f"'{name}' has the wrong type")
    return value


def objects(parent: Json, name: str) -> list[Json]:
    items = get(parent, name, list)
    if not all(isinstance(item, dict) for item in items):
        raise StreamError(Reason.SCHEMA_REJECTED, f"'{name}' holds a non-object")
    return items


def count(usage: Json, name: str) -> int:
    """A token count. One that makes no sense is 0: it is not worth an answer."""
    value = usage.get(name)
    return value if isinstance(value, int) and 0 <= value < 2**29 else 0
