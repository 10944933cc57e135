"""What an import costs as its export grows: python -m bench.importing

Each size is imported with the command, into a fresh database, and then again.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.exports import TURNS, write_export
from bench.processes import peak_bytes
from bench.site import fresh_server
from bench.stage import require
from chatapp.accounts.models import User
from chatapp.chat.models import Message
from tests.support.exports import counts
from tests.support.holdfast import MANAGE, environment

MOST_TIMES, MOST_MEMORY_TIMES = 12, 1.25

_SAMPLE_SECONDS = 0.02
_LINE = "{:24}{:>10}{:>10}{:>10}"


class Cost(NamedTuple):
    cpu_seconds: float
    seconds: float
    megabytes: float


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.importing", description=__doc__)
    parser.add_argument("--chats", type=int, default=1000, help="the smaller size")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()

    print(_LINE.format("", "CPU", "Time", "Memory"))
    start_up, small, large = (
        _measure(chats, options.postgres)
        for chats in (1, options.chats, 10 * options.chats)
    )
    cpu, seconds, memory = (b / a for a, b in zip(small, large, strict=True))
    print(_LINE.format("Ratio", f"{cpu:.1f}", f"{seconds:.1f}", f"{memory:.2f}"))
    cpu, seconds, _ = (
        (b - fixed) / (a - fixed or 1)
        for fixed, a, b in zip(start_up, small, large, strict=True)
    )
    print(_LINE.format("... without start-up", f"{cpu:.1f}", f"{seconds:.1f}", ""))
    is_met = cpu <= MOST_TIMES and memory <= MOST_MEMORY_TIMES
    print(f"At most {MOST_TIMES} times, in flat memory:", "met" if is_met else "MISSED")
    return int(not is_met)


def _measure(chats: int, postgres: bool) -> Cost:
    with (
        fresh_server(postgres, CHAT_LOCAL_MODEL="off") as server,
        tempfile.NamedTemporaryFile(suffix=".zip") as file,
    ):
        server.kill()
        User.objects.create(username="alice")
        write_export(file, chats)
        file.flush()
        settings = {
            "CHAT_DATA_DIR": server.data_dir,
            "DATABASE_URL": server.database_url,
        }
        arguments = Path(file.name), environment(settings)
        label = f"{chats:,} chats" if chats > 1 else "Start-up, with 1 chat"
        cost = _import(*arguments, counts(chats), label)
        _import(*arguments, counts(there=chats), "... again")
        require(Message.objects.count() == 2 * TURNS * chats, "messages are missing")
    return cost


def _import(path: Path, variables: dict[str, str], expected: str, label: str) -> Cost:
    command = [*MANAGE, "import_chats", "--user", "alice", str(path)]
    started = time.monotonic()
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as process:
        assert process.stdout
        watched, peak = psutil.Process(process.pid), 0
        # Not from its rusage, whose peak starts at this process's own.
        while now := peak_bytes(watched):
            peak = now
            time.sleep(_SAMPLE_SECONDS)
        said, used = process.stdout.read().decode(), os.wait4(process.pid, 0)[2]
    require(said.endswith(f"{expected}\n"), f"the command said: {said}")
    cost = Cost(used.ru_utime + used.ru_stime, time.monotonic() - started, peak / 1e6)
    times = f"{cost.cpu_seconds:.1f} s", f"{cost.seconds:.1f} s"
    print(_LINE.format(label, *times, f"{cost.megabytes:.0f} MB"), flush=True)
    return cost


if __name__ == "__main__":
    sys.exit(main())
