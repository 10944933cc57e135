"""Remembering what models have refused, so that the next answer is not refused too.

It is kept in the database's cache, for every process. A lesson lapses, since a provider
may have mended its ways, and a guess may have been wrong.
"""

from hashlib import sha256
from typing import Any

from django.core.cache import cache

from chatapp import limits
from streaming.remedies import Remedy
from streaming.rephrasing import Lessons


def recall(model: str, chat: object) -> Lessons:
    """`chat` is anything whose `repr` names a chat as it is set up now."""
    found = cache.get_many([_key(model), _key(model, chat)])
    lessons = Lessons()
    for stored in found.values():
        lessons |= _decode(stored)
    return lessons


def remember(model: str, chat: object, general: Lessons, particular: Lessons) -> None:
    for key, new in ((_key(model), general), (_key(model, chat), particular)):
        if new:
            lessons = _decode(cache.get(key, {})) | new
            stored = {
                "remedies": [*map(str, lessons.remedies)],
                "most_tokens": lessons.most_tokens,
                "tools": [*lessons.refused_tools],
            }
            cache.set(key, stored, limits.LESSON_SECONDS)


def forget(model: str) -> None:
    cache.delete(_key(model))


def _key(model: str, chat: object = None) -> str:
    return f"lessons:{sha256(repr((model, chat)).encode()).hexdigest()}"


def _decode(stored: dict[str, Any]) -> Lessons:
    """Another release may know other remedies."""
    remedies = frozenset(it for it in Remedy if it in stored.get("remedies", ()))
    tools = frozenset(stored.get("tools", ()))
    return Lessons(remedies, stored.get("most_tokens"), tools)
