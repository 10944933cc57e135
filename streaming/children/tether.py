"""Runs somebody else's program, and kills it and its children when the server goes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

_WATCH_SECONDS = 0.5  # between looks for the server


def tethered(command: list[str]) -> list[str]:
    """The command to run instead. It must be started in a session of its own."""
    if sys.platform == "win32":
        return command
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), *command]


def main(server_pid: int, command: list[str]) -> None:
    # It outlasts a program that ignores this signal. SIG_IGN would be inherited.
    signal.signal(signal.SIGTERM, lambda *_: None)
    process = subprocess.Popen(command)
    while os.getppid() == server_pid and process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_WATCH_SECONDS)
    # The group that this process leads, with whatever the program left behind.
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
