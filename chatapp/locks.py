"""A lock that holds across all the processes on one database."""

import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from filelock import FileLock


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(f"{connection.settings_dict['NAME']}.{name}.lock"):
            yield
        return

    key = zlib.crc32(f"holdfast.{name}".encode())
    with connection.cursor() as cursor:
        # A blocking wait would end at lock_timeout, and a migration can take longer.
        attempt = "SELECT pg_try_advisory_lock(%s)"
        while cursor.execute(attempt, [key]).fetchone() != (True,):
            time.sleep(0.1)
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
