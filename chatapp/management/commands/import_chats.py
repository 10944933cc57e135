from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from chatapp.accounts.models import User
from chatapp.importing import running, wording
from chatapp.importing.models import Import, State, is_importing, short_name
from chatapp.importing.records import Cause

_PERCENT_STEP = 5  # between lines


class Command(BaseCommand):
    help = "Import an export of ChatGPT, Claude, Open WebUI or Holdfast for one user."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", required=True, help="the username")
        parser.add_argument("file", type=Path, help="a zip, a JSON file or a folder")

    def handle(self, *args: Any, user: str, file: Path, **options: Any) -> None:
        if not (owner := User.objects.filter(username=user).first()):
            raise CommandError(f"There is no user named {user}.")
        if not file.exists():
            raise CommandError(f"There is no {file}.")
        if is_importing(owner):
            self.stdout.write(f"Waiting for another import of {user}'s to end.")
        with running.turn_of(owner.id):
            run = owner.imports.create(name=short_name(file.name), state=State.RUNNING)
            self._run(run, file)
        for note in wording.notes(run):
            # A chat's title is a stranger's text, and must not steer the terminal.
            self.stdout.write("".join(filter(str.isprintable, note)))
        if run.position or not run.cause:
            self.stdout.write(wording.counts(run))
        if run.cause:
            raise CommandError(wording.CAUSES[Cause(run.cause)])

    def _run(self, run: Import, file: Path) -> None:
        self._said = 0
        try:
            running.run_import(run, file, self._report)
        except KeyboardInterrupt:
            run.cause = Cause.CRASHED
        except (OSError, OperationalError) as error:
            run.cause = Cause.CRASHED
            self.stderr.write(str(error))
        if run.state != State.ENDED:
            run.state = State.ENDED
            with suppress(OperationalError):
                running.save_progress(run)

    def _report(self, run: Import) -> None:
        if run.percent >= self._said + _PERCENT_STEP:
            self._said = run.percent
            self.stdout.write(f"{run.percent}%: {wording.counts(run)}")
            self.stdout.flush()
