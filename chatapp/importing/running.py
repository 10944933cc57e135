"""Running an import. Never in a process that serves."""

import logging
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from django.db import InterfaceError, OperationalError
from django.utils import timezone, translation
from filelock import FileLock

from chatapp import limits
from chatapp.importing import preferences
from chatapp.importing.files import Files
from chatapp.importing.models import Import, State, folder
from chatapp.importing.projects import Projects
from chatapp.importing.reading import Export, open_export
from chatapp.importing.records import (
    Cause,
    Chat,
    ExportError,
    Folder,
    Preferences,
    Problem,
    Record,
)
from chatapp.importing.storing import Chats, Outcome

logger = logging.getLogger(__name__)

_PROGRESS = (
    *("position", "percent", "lost_files", "problems", "cause", "state"),
    *map(str, Outcome),
)
_NO_FAULT_OF_A_CHAT = (OperationalError, InterfaceError, OSError)


def turn_of(owner_id: int) -> FileLock:
    """Two imports of one user at once would both add what they have in common.

    It is a file's, since reading an attachment gives the database's connection back.
    """
    return FileLock(folder() / f"{owner_id}.lock")


def run_import(
    run: Import, path: Path, on_progress: Callable[[Import], None] = lambda _: None
) -> None:
    """From where it had got to. What has come in stays, however it ends."""
    try:
        language = translation.override(run.owner.language or "en")
        with open_export(path, folder()) as export, language:
            _take_all(run, export, on_progress)
    except ExportError as error:
        run.cause = error.cause
    except MemoryError:
        run.cause = Cause.CHAT_TOO_LARGE
    run.state, run.percent = State.ENDED, 100
    save_progress(run)


def save_progress(run: Import) -> bool:
    """False if its row has gone, as it does with its user's account."""
    fields = {name: getattr(run, name) for name in _PROGRESS}
    row = Import.objects.filter(id=run.id)
    return bool(row.update(**fields, changed_at=timezone.now()))


def _take_all(
    run: Import, export: Export, on_progress: Callable[[Import], None]
) -> None:
    files = Files(run.owner, export)
    files.lost = run.lost_files
    projects = Projects(run, files)
    chats = Chats(run, files, projects)
    saved_at = time.monotonic()
    for record in islice(export.records(), run.position, None):
        _take(run, record, chats, projects)
        run.position += 1
        run.percent, run.lost_files = export.percent, files.lost
        if time.monotonic() - saved_at >= limits.IMPORT_PROGRESS_SECONDS:
            if not save_progress(run):
                return
            on_progress(run)
            saved_at = time.monotonic()


def _take(run: Import, record: Record, chats: Chats, projects: Projects) -> None:
    try:
        match record:
            case Chat():
                _count(run, chats.store(record))
            case Folder():
                projects.store(record)
            case Preferences():
                preferences.store(run, record)
            case Problem():
                _fail(run, record)
    except _NO_FAULT_OF_A_CHAT:
        raise
    except Exception as error:  # whatever one chat holds, the rest come in
        facts = {"error": type(error).__name__}
        logger.warning("a chat could not be stored", extra=facts)
        name = getattr(record, "title", "") or getattr(record, "name", "")
        _fail(run, Problem(Cause.BAD_CHAT, name or f"#{run.position + 1}"))


def _fail(run: Import, problem: Problem) -> None:
    _count(run, Outcome.FAILED)
    run.add_problem(problem.cause, problem.name)


def _count(run: Import, outcome: Outcome) -> None:
    setattr(run, outcome, getattr(run, outcome) + 1)
