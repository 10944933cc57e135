"""Asking a full-text index: FTS5 on SQLite, and a GIN index on PostgreSQL.

A term holds no quote, so none needs escaping.
"""

from collections.abc import Iterable

from django.db import connection


def whole(term: str) -> str:
    return f'"{term}"' if _is_sqlite() else f"'{term}'"


def starting_with(term: str) -> str:
    return whole(term) + ("*" if _is_sqlite() else ":*")


def all_of(conditions: Iterable[str]) -> str:
    return (" AND " if _is_sqlite() else " & ").join(conditions)


def any_of(conditions: Iterable[str]) -> str:
    return "(" + (" OR " if _is_sqlite() else " | ").join(conditions) + ")"


def ids_from(sqlite: str, postgres: str, parameters: Iterable[str | int]) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sqlite if _is_sqlite() else postgres, list(parameters))
        return [id_ for (id_,) in cursor.fetchall()]


def _is_sqlite() -> bool:
    return connection.vendor == "sqlite"
