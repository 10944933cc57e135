"""Watching a server's child processes."""

import psutil

from tests.support.waiting import until


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def has_loaded(process, library):
    """Whether a file of the library's compiled code is in the process's memory."""
    try:
        return any(f"/{library}/" in region.path for region in process.memory_maps())
    except psutil.NoSuchProcess:
        return False


def child_with(server, library):
    """The one child of the server that has loaded the library, once there is one."""
    [child] = until(
        lambda: [c for c in server.usage.children() if has_loaded(c, library)]
    )
    return child


def once_busy(process, start):
    """Call `start`, and give its result once the process, idle so far, is at work."""
    spent = process.cpu_times().user
    started = start()
    until(lambda: process.cpu_times().user > spent + 0.05)
    return started
