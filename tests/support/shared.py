"""One real server for many tests, since starting it costs more than most tests do.

Its state is in its database, which is put back as new before each test.
"""

import shutil
import sqlite3
from contextlib import closing, contextmanager

from tests.support.holdfast import ForkedHoldfast, usual_settings_for
from tests.support.model import ModelServer
from tests.support.waiting import until

_RUNNING = "SELECT 1 FROM chat_message WHERE status = 'streaming'"
_LAST_ID = "SELECT name, seq FROM sqlite_sequence WHERE name = 'chat_message'"


class SharedSite:
    def __init__(self, folder, template):
        self._file = shutil.copy(template, folder)
        self.database = f"sqlite:///{self._file}"
        self.model = ModelServer()
        settings = usual_settings_for(self.database, self.model)
        self.server = ForkedHoldfast(folder, settings).start()
        self._new = sqlite3.connect(":memory:")  # with the rows that a start adds
        with closing(sqlite3.connect(self._file)) as live:
            live.backup(self._new)

    def stop(self):
        self.server.kill()
        self.model.stop()
        self._new.close()

    @contextmanager
    def as_new(self):
        with closing(sqlite3.connect(self._file, isolation_level=None)) as live:
            until(lambda: self._has_gone_quiet(live))
            self._restore(live)
        self.model.forget()
        self.server.forget_output()
        yield self
        print(self.server.output)

    def _has_gone_quiet(self, live):
        """Each call is refused or cut, which ends its answer with no second try."""
        for call in self.model.calls:
            if not call.over.is_set():
                call.refuse(401)
        return not live.execute(_RUNNING).fetchall()

    def _restore(self, live):
        # The renderer knows an answer by its id, so none may come twice.
        last_id = live.execute(_LAST_ID).fetchall()
        self._new.backup(live)
        live.execute("DELETE FROM sqlite_sequence WHERE name = 'chat_message'")
        live.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_id)
