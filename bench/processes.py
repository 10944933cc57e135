"""A server's processes, measured from outside."""

import re
import time
from contextlib import suppress
from pathlib import Path

import psutil


class ProcessTree:
    """A process and its descendants, which come and go while they are measured."""

    def __init__(self, pid: int) -> None:
        self.root = psutil.Process(pid)

    def children(self) -> list[psutil.Process]:
        """At any depth. Those that have exited are left out."""
        with suppress(psutil.NoSuchProcess):
            return list(filter(_is_alive, self.root.children(recursive=True)))
        return []

    def cpu_seconds(self) -> float:
        """User and system time, with that of children that have exited."""
        while True:
            tree = [self.root, *self.root.children(recursive=True)]
            # A child's time passes to its parent as it goes, so then count again.
            with suppress(psutil.NoSuchProcess):
                return sum(sum(process.cpu_times()[:4]) for process in tree)

    def resident_bytes(self) -> int:
        """A library that several of them have loaded is counted for each."""
        total = self.root.memory_info().rss
        for child in self.children():
            with suppress(psutil.NoSuchProcess):
                total += child.memory_info().rss
        return total


def peak_bytes(process: psutil.Process) -> int:
    """The most that it has had resident, as Linux records it. Zero once it has gone."""
    with suppress(OSError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        if peak := re.search(r"VmHWM:\s*(\d+) kB", status):
            return int(peak[1]) * 1024
    return 0


def kill_each(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def survivors(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    """Those that do not exit within so long."""
    deadline = time.monotonic() + seconds
    while (alive := list(filter(_is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return alive


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
