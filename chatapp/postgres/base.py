"""Connections that have their timeouts, with or without a pooler such as PgBouncer.

A pooler refuses timeouts among a connection's start-up options, so they are set
afterwards. It may also give each transaction another session, so behind one nothing
relies on what an earlier transaction has left.
"""

from typing import Any
from weakref import WeakSet

from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg import Connection

_behind_a_pooler: WeakSet[Connection[Any]] = WeakSet()


class DatabaseWrapper(base.DatabaseWrapper):
    def _configure_connection(self, connection: Connection[Any]) -> bool:
        """Django calls this once for each new connection, in its pool or not."""
        super()._configure_connection(connection)  # type: ignore[misc]
        self._set_timeouts(connection, for_transaction=False)
        # A pooler greets its clients with a process id of its own making.
        real = connection.execute("SELECT pg_backend_pid()").fetchone()
        if real != (connection.info.backend_pid,):
            _behind_a_pooler.add(connection)
        return True  # there may be something to commit

    def _set_autocommit(self, autocommit: bool) -> None:
        """Turning it off is how Django begins a transaction."""
        super()._set_autocommit(autocommit)  # type: ignore[misc]
        if not autocommit and self.connection in _behind_a_pooler:
            with self.wrap_database_errors:
                self._set_timeouts(self.connection, for_transaction=True)

    def chunked_cursor(self) -> CursorWrapper:
        """A cursor on the server would be left in a session that we no longer have."""
        self.ensure_connection()
        if self.connection in _behind_a_pooler:
            return self.cursor()
        return super().chunked_cursor()

    def _set_timeouts(
        self, connection: Connection[Any], *, for_transaction: bool
    ) -> None:
        timeouts = self.settings_dict["TIMEOUTS"]
        connection.execute(
            "SELECT set_config(name, value, %s) "
            "FROM unnest(%s::text[], %s::text[]) AS timeouts(name, value)",
            [for_transaction, [*timeouts], [*timeouts.values()]],
        )
