"""Holdfast with one line out of order: it sends a batch, and then commits it.

The checker has to catch this, or its silence about the real server means nothing.
"""

import os
import sys
from pathlib import Path

import django
from django.core.management import execute_from_command_line


def send_before_committing() -> None:
    from chatapp.live.writer import Writer
    from streaming.stretch import Stretch

    commit = Writer._commit

    async def send_then_commit(self: Writer, stretches: list[Stretch]) -> None:
        for stretch in stretches:
            self._on_saved(stretch)
        await commit(self, stretches)

    Writer._commit = send_then_commit  # type: ignore[method-assign]


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[2])
    os.environ["DJANGO_SETTINGS_MODULE"] = "chatapp.settings"
    django.setup()
    send_before_committing()
    execute_from_command_line()
