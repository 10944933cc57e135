"""The database with which every episode begins."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from chatapp.accounts.models import User

_USERS = 8


class Installation:
    """In memory. A copy of an empty, migrated file saves the seconds of migrating."""

    def __init__(self, template: Path | None) -> None:
        connection.ensure_connection()
        if template:
            address = f"{template.resolve().as_uri()}?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as source:
                source.backup(connection.connection)
        else:
            call_command("migrate", verbosity=0)
        self.users = [User.objects.create(username=f"user{n}") for n in range(_USERS)]
        self._fresh = sqlite3.connect(":memory:")
        connection.connection.backup(self._fresh)

    def reset(self) -> None:
        self._fresh.backup(connection.connection)
