"""Sharing a process's few database connections."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


def release_connection() -> None:
    """Give this thread's connection back before a long wait. A query takes another.

    A request keeps its connection to its end, so a few that wait could drain
    PostgreSQL's pool, and stop every answer.
    """
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


@contextmanager
def taking_turns() -> Iterator[None]:
    """One of many transactions. SQLite's waiters only poll, so a rest follows it."""
    with transaction.atomic():
        started = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep(time.monotonic() - started)
