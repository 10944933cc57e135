"""The real server, as a process on a socket."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from tests import SECRET_KEY
from tests.support.forks import Forked
from tests.support.waiting import PATIENCE, until

ROOT = Path(__file__).parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]
_SETTINGS = ("CHAT_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "SECRET_KEY")


def usual_settings_for(database, model):
    return {
        "DATABASE_URL": database,
        "SECRET_KEY": SECRET_KEY,
        "CHAT_OPENAI_BASE_URL": f"{model.url}/v1",
        "CHAT_OPENAI_MODELS": "alpha,beta",
        "CHAT_TITLE_MODEL": "off",  # or each chat would bring one more call
    }


def environment(settings):
    """This machine's environment, with only the given settings. None unsets one."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(_SETTINGS)}
    return {k: str(v) for k, v in (inherited | settings).items() if v is not None}


def manage(folder, *arguments, command=MANAGE, **settings):
    return subprocess.run(
        [*command, *arguments],
        cwd=folder,
        env=environment({"CHAT_DATA_DIR": folder / "data", **settings}),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


class Output:
    """What a server has printed and logged, in the file `_log`."""

    @property
    def output(self):
        return self._log.read_text()

    @property
    def logs(self):
        return [json.loads(x) for x in self.output.splitlines() if x.startswith("{")]

    def printed(self, pattern):
        return until(lambda: re.search(pattern, self.output))

    def forget_output(self):
        self._log.write_text("")


class Holdfast(Output):
    def __init__(self, folder, settings, command=MANAGE):
        folder.mkdir(exist_ok=True)
        self.port = 0
        self._folder = folder
        self._settings = {"CHAT_DATA_DIR": folder / "data", **settings}
        self.data_dir = self._settings["CHAT_DATA_DIR"]
        self.database_url = settings.get("DATABASE_URL")
        self._command = command
        self._log = folder / "output.log"

    def launch(self):
        with self._log.open("w") as log:
            self.process = self._spawn(log)
        return self

    def _spawn(self, log):
        return subprocess.Popen(
            [*self._command, "serve", "--port", str(self.port)],
            cwd=self._folder,
            env=environment(self._settings),
            stdout=log,
            stderr=subprocess.STDOUT,
        )

    def ready(self):
        self.port = int(self.printed(r"listening on http://127.0.0.1:(\d+)")[1])
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def start(self):
        """Start, on the same port as before if there was one."""
        return self.launch().ready()

    def printed(self, pattern):
        def look():
            assert self.process.poll() is None, self.output
            return re.search(pattern, self.output)

        return until(look)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def terminate(self):
        self.process.send_signal(signal.SIGTERM)

    @property
    def usage(self):
        return psutil.Process(self.process.pid)

    @property
    def peer_ports(self):
        return {c.raddr.port for c in self.usage.net_connections() if c.raddr}


class ForkedHoldfast(Holdfast):
    """The same `manage.py serve`, which starts sooner."""

    def launch(self):
        self.forget_output()
        arguments = [ROOT / "manage.py", "serve", "--port", self.port]
        settings = environment(self._settings)
        self.process = Forked(arguments, self._folder, settings, self._log)
        return self
