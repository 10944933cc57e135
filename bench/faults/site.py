"""The installation under test, and the ways to harm its parts."""

import re
import resource
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import httpx
import redis

from bench.faults.evidence import PATIENCE, BrokenPromiseError, expect
from bench.processes import ProcessTree, kill_each, survivors
from tests import SECRET_KEY
from tests.support import databases, services
from tests.support.api import key_for
from tests.support.client import CSRF_TOKEN, cookies_for
from tests.support.holdfast import MANAGE, Holdfast
from tests.support.nginx import Nginx

LEASE_SECONDS = 1.5
ORPHAN_SECONDS = 5  # a child that is still starting up notices its loss only afterwards

# Waits are short, so that a thousand faults take minutes.
_SETTINGS = {
    "CHAT_LEASE_SECONDS": LEASE_SECONDS,
    "CHAT_FIRST_TOKEN_SECONDS": 2,
    "CHAT_IDLE_SECONDS": 2,
    "CHAT_HEARTBEAT_SECONDS": 0.5,
    "CHAT_SESSION_CHECK_SECONDS": 1,
    "CHAT_REPLAY_SECONDS": 30,
    "CHAT_STREAMS_PER_SESSION": 1,  # so that a second tab may be told to poll
    "CHAT_OPENAI_MODELS": "counter",
    "CHAT_TITLE_MODEL": "off",
    "CHAT_METRICS_TOKEN": "faults",
    "SECRET_KEY": SECRET_KEY,
}
_BROKEN = [sys.executable, str(Path(__file__).with_name("broken_server.py"))]

# While `full_disk` has a row, writes fail: at the statement, or only at the commit.
_FULL_DISK = """
CREATE TABLE full_disk (moment text);
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF EXISTS (SELECT FROM full_disk WHERE moment = TG_WHEN) THEN
        RAISE disk_full;
    END IF;
    RETURN NULL;
END $$;
"""
_TRIGGERS = """
CREATE TRIGGER at_once BEFORE INSERT OR UPDATE OR DELETE ON {0}
    FOR EACH STATEMENT EXECUTE FUNCTION refuse();
CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT OR UPDATE OR DELETE ON {0}
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse();
"""


def kill_with_no_orphans(
    server: subprocess.Popen[bytes], patience: float = ORPHAN_SECONDS
) -> None:
    """Only the server is killed. Its children must then end by themselves."""
    children = ProcessTree(server.pid).children() if server.poll() is None else []
    server.kill()
    server.wait()
    if orphans := survivors(children, patience):
        kill_each(orphans)
        detail = f"{len(orphans)} of {len(children)} children ran on"
        raise BrokenPromiseError("child_outlived_server", detail)


def _copy(pipe: BinaryIO, file: BinaryIO) -> None:
    with pipe, file:
        for line in pipe:
            file.write(line)


class Process(Holdfast):
    def __init__(
        self, folder: Path, settings: dict[str, object], port: int, *, broken: bool
    ) -> None:
        self.name = folder.name
        settings = {**settings, "CHAT_OPENAI_API_KEY": self.name}
        super().__init__(folder, settings, _BROKEN if broken else MANAGE)
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self._earlier = folder / "earlier.log"
        self._earlier.touch()

    @property
    def all_output(self) -> str:
        return f"{self._earlier.read_text()}{self.output}"

    def launch(self) -> "Process":
        """It logs through a pipe, which a limit on its files leaves open."""
        self.process = self._spawn(subprocess.PIPE)
        log = self._log.open("wb", buffering=0)
        self._copying = threading.Thread(
            target=_copy, args=[self.process.stdout, log], daemon=True
        )
        self._copying.start()
        return self

    def restart(self) -> None:
        kill_with_no_orphans(self.process)
        self._copying.join()
        self._earlier.write_text(f"{self.all_output}\n")
        self.launch()

    def wait_until_up(self) -> None:
        def is_up() -> bool:
            if self.process.poll() is not None:  # it will not start with no database
                self.restart()
            return "listening on" in self.output

        expect(is_up, "no_recovery", f"{self.name} does not start")

    @contextmanager
    def frozen(self) -> Iterator[None]:
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    @contextmanager
    def unable_to_write(self) -> Iterator[None]:
        """The kernel refuses every write to a file."""
        usual = resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        try:
            yield
        finally:
            resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, usual)

    def is_idle(self) -> bool:
        headers = {"Authorization": f"Bearer {_SETTINGS['CHAT_METRICS_TOKEN']}"}
        metrics = httpx.get(f"{self.url}/metrics", headers=headers, timeout=None).text
        gauges = r"^holdfast_(?:running_answers|open_streams) (.+)$"
        return re.findall(gauges, metrics, re.MULTILINE) == ["0.0", "0.0"]


class Postgres(services.Postgres):
    def crash(self) -> None:
        """With no checkpoint, so that the next start has to replay the log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    @contextmanager
    def in_private(self) -> Iterator[str]:
        """Run on a port that the processes do not know, and give that URL."""
        usual, self.port = self.port, services.free_port()
        try:
            yield self.start().url("postgres")
        finally:
            self.stop()
            self.port = usual

    def fit_triggers(self) -> None:
        tables = self.execute(
            "SELECT tablename FROM pg_tables WHERE tablename ~ '^chat_'"
        )
        self.execute(_FULL_DISK + "".join(_TRIGGERS.format(*table) for table in tables))

    @contextmanager
    def unable_to_write(self, *, at_commit: bool) -> Iterator[None]:
        moment = "AFTER" if at_commit else "BEFORE"
        self.execute(f"INSERT INTO full_disk VALUES ('{moment}')")
        try:
            yield
        finally:
            self.execute("DELETE FROM full_disk")


class Redis(services.Redis):
    def listeners(self) -> int:
        """How many processes share the channel that has the most."""
        with redis.Redis("127.0.0.1", self.port) as client:
            counts = client.pubsub_numsub(*client.pubsub_channels())
        return max((count for _, count in counts), default=0)


class Site:
    """Closing `stack` ends every process, in whatever state a fault has left it."""

    def __init__(
        self, stack: ExitStack, folder: Path, model_url: str, *, sqlite: bool
    ) -> None:
        self._stack = stack
        self._folder = folder
        self.sqlite = sqlite
        self.processes: list[Process] = []
        self._nginx = Nginx(folder / "nginx")
        stack.callback(self._nginx.stop)
        self._settings = _SETTINGS | {
            "CHAT_OPENAI_BASE_URL": model_url,
            "CHAT_PUBLIC_URL": self._nginx.url,
        }

    def start(self, usernames: list[str], *, broken: bool) -> None:
        self._settings["DATABASE_URL"] = self.database_url = self._start_storage()
        databases.migrate(self.database_url)
        with databases.connected_to(self.database_url):
            self._cookies = {name: cookies_for(name) for name in usernames}
            self._keys = {name: key_for(name) for name in usernames}
        if not self.sqlite:
            self.postgres.fit_triggers()

        for name in ["one"] if self.sqlite else ["one", "two"]:
            port = self._reserve_port()
            process = Process(self._folder / name, self._settings, port, broken=broken)
            self.processes.append(process.launch())
            self._stack.callback(process.kill)
        for process in self.processes:
            process.ready()
        self._nginx.start_as_shipped(*(process.port for process in self.processes))

    def browser(self, username: str, process: Process | None = None) -> httpx.Client:
        """With a session and a key. It goes through nginx, or to one process."""
        headers = {"Origin": self._nginx.url, "X-CSRFToken": CSRF_TOKEN}
        headers["Authorization"] = f"Bearer {self._keys[username]}"
        client = httpx.Client(
            base_url=process.url if process else self._nginx.url,
            headers=headers | ({"X-Forwarded-Proto": "https"} if process else {}),
            cookies=self._cookies[username],
            verify=self._nginx.trust(),
            follow_redirects=True,
            timeout=PATIENCE,
        )
        return self._stack.enter_context(client)

    def _start_storage(self) -> str:
        if self.sqlite:
            return f"sqlite:///{self._folder}/holdfast.sqlite3"
        self.postgres, self.redis = Postgres(), Redis()
        self.postgres.port, self.redis.port = self._reserve_port(), self._reserve_port()
        self._stack.callback(self.postgres.start().remove)
        self._stack.callback(self.redis.start().stop)
        self._settings["REDIS_URL"] = f"redis://127.0.0.1:{self.redis.port}/0"
        return str(self.postgres.url("postgres"))

    def _reserve_port(self) -> int:
        """Bound but not listening, so that nobody takes it while its owner is down."""
        holder = self._stack.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return int(holder.getsockname()[1])
