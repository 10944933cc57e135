"""PostgreSQL, PgBouncer and Redis of the tests' own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.needs import missing
from tests.support.waiting import until


def program(name, package):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [*map(str, debian), os.environ["PATH"], "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found or missing(f"Install {package}: {name} was not found.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self):
        initdb = Path(program("initdb", "postgresql"))
        self._server = initdb.with_name("postgres")
        self.port = free_port()
        self._folder = tempfile.mkdtemp(prefix="holdfast-postgres-")
        # It refuses to run as root.
        self._as = {
            "user": "nobody" if os.geteuid() == 0 else None,
            "cwd": self._folder,
        }
        if self._as["user"]:
            shutil.chown(self._folder, self._as["user"])
        options = [
            "--username=holdfast",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-sync",
        ]
        subprocess.run(
            [initdb, *options, "--no-locale", "data"],
            check=True,
            capture_output=True,
            **self._as,
        )

    def url(self, name):
        return f"postgres://holdfast@127.0.0.1:{self.port}/{name}"

    def execute(self, sql, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self._process = subprocess.Popen(
            [self._server, "-D", "data", *address],
            stderr=subprocess.DEVNULL,
            **self._as,
        )
        until(self._answers)
        return self

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def _answers(self):
        try:
            return self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False


class Redis:
    def __init__(self):
        self._server = program("redis-server", "redis-server")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(
            [self._server, *options], stdout=subprocess.DEVNULL
        )
        until(lambda: is_listening(self.port))
        return self

    def stop(self):
        self._process.kill()
        self._process.wait()


class PgBouncer:
    """With its own defaults but for the mode."""

    def __init__(self, postgres, mode):
        self._server = program("pgbouncer", "pgbouncer")
        self._postgres, self._mode = postgres, mode
        self.port = free_port()

    def in_front_of(self, url):
        return url.replace(f":{self._postgres.port}", f":{self.port}")

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="holdfast-pgbouncer-"))
        (self._folder / "users").write_text('"holdfast" ""\n')
        (self._folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = trust\nauth_file = users\n"
            f"pool_mode = {self._mode}\n"
            # What a busy pool does by chance: no state outlasts a transaction.
            f"server_reset_query_always = {int(self._mode == 'transaction')}\n"
        )
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        for path in [self._folder, *self._folder.iterdir()] if user else []:
            shutil.chown(path, user)
        self._process = subprocess.Popen(
            [self._server, "--quiet", "ini"], cwd=self._folder, user=user
        )
        until(lambda: is_listening(self.port))
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)
