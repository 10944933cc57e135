"""A lock that holds across all the processes on one database."""

import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django.db import connection
from filelock import FileLock

from chatapp.connections import release_connection

_RETRY_SECONDS = 0.1

_spare_connection = threading.Lock()  # a process opens one at a time, beside its pool


def exclusive(name: str) -> AbstractContextManager[object]:
    """Do not take one inside another."""
    if connection.vendor == "sqlite":
        return FileLock(f"{connection.settings_dict['NAME']}.{name}.lock")
    return _advisory_lock(zlib.crc32(f"holdfast.{name}".encode()))


@contextmanager
def _advisory_lock(key: int) -> Iterator[None]:
    """A transaction of its own holds it, since a pooler may not keep our session."""
    import psycopg

    release_connection()
    with (
        _spare_connection,
        connection.wrap_database_errors,
        psycopg.connect(**connection.get_connection_params()) as holder,
    ):
        # A blocking wait could end at lock_timeout, and a migration can take longer.
        attempt = "SELECT pg_try_advisory_xact_lock(%s)"
        while holder.execute(attempt, [key]).fetchone() != (True,):
            holder.rollback()
            time.sleep(_RETRY_SECONDS)
        holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
