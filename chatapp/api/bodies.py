"""From a request's bytes to JSON that any database can store."""

import json
from hashlib import sha256
from typing import Any, NamedTuple

from django.http import HttpRequest

from chatapp import limits
from chatapp.api import errors
from chatapp.api.asked import Json
from streaming.text import storable


class Body(NamedTuple):
    json: Json
    digest: str  # the same for any order of keys and any spacing


def read(request: HttpRequest) -> Body:
    data = request.read(limits.API_REQUEST_BYTES + 1)
    if len(data) > limits.API_REQUEST_BYTES:
        raise errors.too_large()
    try:
        value = json.loads(data, object_hook=_storable_members)
        canonical = json.dumps(value, sort_keys=True, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise errors.invalid(None, f"The body is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise errors.invalid(None, "The body must be a JSON object.")
    return Body(value, sha256(canonical.encode()).hexdigest())


def _storable_members(members: Json) -> Json:
    """An editor that cuts a text by its length may send half an emoji."""
    return {storable(name): _storable(value) for name, value in members.items()}


def _storable(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_storable, value)]
    return storable(value) if isinstance(value, str) else value
