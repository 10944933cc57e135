import sqlite3
import tarfile
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from chatapp.config.storage import SQLITE_FILE


class Command(BaseCommand):
    help = "Write the SQLite database and the rest of the data directory to an archive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("archive", type=Path, help="a new .tar.gz file")

    def handle(self, *args: Any, archive: Path, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError(
                "DATABASE_URL is not SQLite. Use pg_dump, and copy CHAT_DATA_DIR."
            )
        database = Path(connection.settings_dict["NAME"]).resolve()
        if not database.is_file():
            raise CommandError(f"There is no {database}. Check CHAT_DATA_DIR.")
        archive = archive.resolve()
        if archive.exists():
            raise CommandError(f"{archive} exists already. Name a new file.")
        if archive.is_relative_to(settings.DATA_DIR):
            raise CommandError("Put the archive outside CHAT_DATA_DIR.")

        try:
            # It gets its name last, so that a backup cut short never looks whole.
            with TemporaryDirectory(dir=archive.parent) as scratch:
                _pack(database, Path(scratch)).rename(archive)
        except (OSError, sqlite3.Error) as error:
            raise CommandError(f"No backup was written: {error}") from None
        self.stdout.write(f"Wrote {archive}")


def _pack(database: Path, scratch: Path) -> Path:
    # Copying the file would miss what is in its write-ahead log.
    with closing(sqlite3.connect(database)) as running:
        running.execute("VACUUM INTO ?", [str(scratch / SQLITE_FILE)])

    packed = scratch / "archive"
    packed.touch(mode=0o600)  # it holds every chat, and the secret key
    with tarfile.open(packed, "w:gz", dereference=True) as archive:
        archive.add(scratch / SQLITE_FILE, SQLITE_FILE)
        # Files come after the snapshot, so that all those it refers to are there.
        for path in sorted(settings.DATA_DIR.iterdir()):
            is_database = path.name.startswith((database.name, SQLITE_FILE))
            if not is_database and path.suffix != ".lock":
                archive.add(path, path.name)
    return packed
