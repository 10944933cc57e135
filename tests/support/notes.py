"""The notes server, set up as an admin would."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.forks import Forked
from tests.support.services import free_port, is_listening
from tests.support.waiting import until

TOOLS = ["calculator", "notes__write", "notes__repeat", "notes__fail"]

over_both_transports = pytest.mark.parametrize(
    "notes", ["http", "stdio"], indirect=True
)


class Notes:
    def __init__(self, folder):
        self._folder = folder
        self.config = folder / "mcp.json"

    @property
    def written(self):
        path = self._folder / "notes"
        return path.read_text().splitlines() if path.exists() else []

    @property
    def has_returned(self):
        return (self._folder / "returned").exists()

    def processes_of(self, server):
        """Those that the server started for its calls over stdio."""
        found = []
        for child in server.usage.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if str(self._folder) in child.cmdline():
                    found.append(child)
        return found


@pytest.fixture
def notes(request, tmp_path):
    arguments = [str(Path(__file__).with_name("notes_server.py")), str(tmp_path)]
    made = Notes(tmp_path)

    def configure(**entry):
        servers = {"notes": {**entry, "safe": ["repeat", "fail"]}}
        made.config.write_text(json.dumps({"mcpServers": servers}))

    if getattr(request, "param", "http") == "stdio":
        configure(command=sys.executable, args=arguments)
        yield made
        return
    port = free_port()
    configure(type="http", url=f"http://127.0.0.1:{port}/mcp")
    made.process = Forked([*arguments, port], tmp_path, dict(os.environ), os.devnull)
    until(lambda: is_listening(port))
    yield made
    made.process.kill()
    made.process.wait()
