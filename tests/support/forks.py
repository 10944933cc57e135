"""Python programs, started from a process that has their libraries loaded already.

Imports are most of a server's start, and the tests start hundreds of servers.
"""

import multiprocessing
import os
import runpy
import signal
from pathlib import Path

# None of these needs Django's settings, starts a thread or makes an event loop.
_LIBRARIES = [
    "aiohttp",
    *("bleach", "channels_redis.pubsub", "cryptography.fernet", "daphne.http_protocol"),
    *("daphne.ws_protocol", "django.contrib.admin", "django.core.asgi"),
    *("django.core.management.commands.migrate", "django.db.backends.postgresql.base"),
    *("django.db.backends.sqlite3.base", "dotenv", "environ", "filelock", "httpcore"),
    *("httpx", "mcp", "prometheus_client", "psycopg_pool"),
    *("servestatic.middleware", "streaming.answer_view", "streaming.generation"),
    *("twisted.internet.asyncioreactor", "uvicorn"),
]

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(_LIBRARIES)


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, folder, environment, log):
        job = {"job": (list(map(str, arguments)), folder, environment, log)}
        # By its path, since to import it would set Django up with the tests' settings.
        launcher = str(Path(__file__).with_name("launcher.py"))
        self._process = _forks.Process(target=runpy.run_path, args=(launcher, job))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)
