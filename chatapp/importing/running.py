"""Running an import, or undoing one. Never in a process that serves."""

import logging
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from django.db import DataError, IntegrityError
from django.utils import timezone, translation

from chatapp import limits
from chatapp.chat import deletion, files
from chatapp.connections import taking_turns
from chatapp.importing.files import Files
from chatapp.importing.models import Import, ImportedChat, State
from chatapp.importing.reading import Export
from chatapp.importing.records import (
    Cause,
    Chat,
    ExportError,
    Folder,
    Preferences,
    Problem,
    Record,
)
from chatapp.importing.storing import Outcome, Store

logger = logging.getLogger(__name__)

_PROGRESS = (
    *("position", "percent", "lost_files", "problems", "cause", "state"),
    *map(str, Outcome),
)


def run_import(
    run: Import, path: Path, on_progress: Callable[[Import], None] = lambda _: None
) -> None:
    """From where it had got to. What has come in stays, however it ends."""
    try:
        with Export(path) as export, translation.override(run.owner.language or "en"):
            kept_files = Files(run.owner, export)
            kept_files.lost, saved_at = run.lost_files, time.monotonic()
            store = Store(run, kept_files)
            for record in islice(export.records(), run.position, None):
                _take(run, store, record)
                run.position += 1
                run.percent, run.lost_files = export.percent, kept_files.lost
                if time.monotonic() - saved_at > limits.IMPORT_PROGRESS_SECONDS:
                    _save(run)
                    on_progress(run)
                    saved_at = time.monotonic()
    except ExportError as error:
        run.cause = error.cause
    except MemoryError:
        run.cause = Cause.CHAT_TOO_LARGE
    run.state, run.percent = State.ENDED, 100
    _save(run)


def undo(run: Import) -> None:
    """Whatever the user has built on since then stays, with all that it needs."""
    for added_id in list(run.chats.values_list("id", flat=True)):
        rows = run.chats.select_related("conversation")
        if added := rows.filter(id=added_id).first():
            with taking_turns():
                _take_back(added)
    owner, made = run.owner, run.made
    for project in owner.projects.filter(id__in=made.get("projects", ()), chats=None):
        deletion.delete_project(project)
    owner.saved_prompts.filter(id__in=made.get("prompts", ())).delete()
    if owner.instructions in made.get("instructions", ()):
        owner.instructions = ""
        owner.save(update_fields=["instructions"])
    run.delete()


def _take(run: Import, store: Store, record: Record) -> None:
    try:
        match record:
            case Chat():
                _count(run, store.chat(record))
            case Folder():
                store.project(record)
            case Preferences():
                store.preferences(record)
            case Problem():
                _count(run, Outcome.FAILED)
                if len(run.problems) < limits.IMPORT_PROBLEMS:
                    run.problems.append(
                        [record.cause, record.name[: limits.TITLE_CHARS]]
                    )
    except (DataError, IntegrityError, ValueError, TypeError, OverflowError) as error:
        logger.warning(
            "a chat could not be stored", extra={"error": type(error).__name__}
        )
        name = getattr(record, "title", "") or f"#{run.position + 1}"
        _take(run, store, Problem(Cause.BAD_CHAT, name))


def _count(run: Import, outcome: Outcome) -> None:
    setattr(run, outcome, getattr(run, outcome) + 1)


def _save(run: Import) -> None:
    """Its row has gone if its user's account has."""
    fields = {name: getattr(run, name) for name in _PROGRESS}
    if not Import.objects.filter(id=run.id).update(**fields, changed_at=timezone.now()):
        raise Import.DoesNotExist


def _take_back(added: ImportedChat) -> None:
    chat, own = added.conversation, set(added.message_ids.values())
    ids = set(chat.messages.values_list("id", flat=True))
    if ids == own:
        deletion.delete(chat)
    elif own == {id_ for id_ in ids if id_ >= min(own)}:  # an earlier import's chat
        messages = chat.messages.filter(id__gte=min(own))
        files.drop_if_unused(
            filter(None, messages.values_list("attachments", flat=True))
        )
        messages.delete()
        chat.kept_answer = None
        chat.save(update_fields=["kept_answer"])
        added.delete()
