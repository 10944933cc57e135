"""Sharing a process's few database connections."""

from django.db import connection


def release_connection() -> None:
    """Give this thread's connection back before a long wait. A query takes another.

    A request keeps its connection to its end, so a few that wait could drain
    PostgreSQL's pool, and stop every answer.
    """
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()
