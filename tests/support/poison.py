"""Chunks that do something to the child process that is sent them."""

import os

from streaming.deltas import Text

# A child cannot import the tests, which need Django, so it is sent source.
_WAIT_AT_GATE = """
import pathlib, time
with pathlib.Path(folder, "arrivals").open("a") as log:
    log.write(".")
while not pathlib.Path(folder, "open").exists():
    time.sleep(0.01)
"""


class Crash(Text):
    """As a library would that dies on these words."""

    def __reduce__(self):
        return os.abort, ()


class Gate:
    """Text whose job does not get done until the test opens the gate."""

    def __init__(self, text, folder):
        self.text, self._folder = text, folder

    @property
    def arrivals(self):
        log = self._folder / "arrivals"
        return len(log.read_text()) if log.exists() else 0

    def open(self):
        (self._folder / "open").touch()

    def __reduce__(self):
        names = {"wait": _WAIT_AT_GATE, "folder": str(self._folder)}
        return eval, ("exec(wait) or chunk", names | {"chunk": Text(self.text)})
