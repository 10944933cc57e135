"""How an import has gone, for the page and for the terminal."""

from collections.abc import Iterator

from django.conf import settings
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp import limits
from chatapp.importing.models import Import, State
from chatapp.importing.records import Cause
from streaming.limits import MIB

CAUSES = {
    Cause.NOT_AN_EXPORT: _(
        "This is not an export of ChatGPT, Claude, Open WebUI or Holdfast. "
        "Choose the zip or JSON file that the product gave you."
    ),
    Cause.MANIFEST: _(
        "This file is a manifest: it only lists download links. "
        "Download the zips that it names, and import those."
    ),
    Cause.NOT_UTF8: _(
        "This file is not in UTF-8. Choose the file as the product gave it to you."
    ),
    Cause.LOCKED: _(
        "This zip has a password, or an unusual compression. "
        "Unpack it, and import its JSON file."
    ),
    Cause.DAMAGED: _("The file is damaged or cut short. Download it again."),
    Cause.UNPACKS_TOO_FAR: format_lazy(
        _(
            "It unpacks past the limit, which is {} GB of JSON, "
            "or {} times its packed size."
        ),
        limits.IMPORTED_JSON_BYTES // 1024 // MIB,
        limits.IMPORT_RATIO,
    ),
    Cause.CHAT_TOO_LARGE: format_lazy(
        _("One chat is larger than {} MB, so the rest of its file was not read."),
        limits.IMPORTED_CHAT_BYTES // MIB,
    ),
    Cause.MISSING_SHARD: _("The export names this file, but does not hold it."),
    Cause.BAD_CHAT: _("It could not be read as a chat."),
    Cause.NOT_A_CHAT: _(
        "This is not a chat of ChatGPT, Claude, Open WebUI or Holdfast."
    ),
    Cause.TOO_MANY_PROJECTS: _("It did not become a project, since you have too many."),
    Cause.TOO_MANY_PROMPTS: _("This prompt was left out, since you have too many."),
    Cause.HAS_INSTRUCTIONS: _("Yours were kept, and those of the export left out."),
    Cause.LATER_RELEASE: _(
        "A newer version of Holdfast made this file. Upgrade first."
    ),
    Cause.CRASHED: _("It stopped early. Import the file again, to add the rest."),
}


def counts(run: Import) -> str:
    return gettext(
        "%(imported)d imported, %(already_there)d already there, "
        "%(skipped)d skipped, %(failed)d failed."
    ) % vars(run)


def status(run: Import) -> str:
    """What it is doing, or has done. Nothing, if it ended before its first record."""
    if run.is_uploading:
        return gettext("Uploading")
    if run.is_working:
        return gettext("Undoing…") if run.state == State.UNDOING else counts(run)
    return counts(run) if run.position or not problem(run) else ""


def problem(run: Import) -> str:
    """Why it ended early, if it has."""
    if run.is_working or run.is_uploading:
        return ""
    if run.state == State.UPLOADING:
        return gettext("The upload stopped early. Choose the file again.")
    cause = run.cause if run.state == State.ENDED else Cause.CRASHED
    return str(CAUSES[Cause(cause)]) if cause else ""


def notes(run: Import) -> Iterator[str]:
    if projects := run.made.get("projects"):
        yield gettext("New projects: %d.") % len(projects)
    if run.imported and settings.RETENTION_DAYS:
        warning = gettext(
            "Imported chats keep their dates, and this site deletes a chat "
            "after this many days without a message: %d."
        )
        yield warning % settings.RETENTION_DAYS
    if run.skipped:
        yield gettext("Chats are skipped if they have no words.")
    if run.lost_files:
        lost = gettext("Files that it did not hold, or that could not be read: %d.")
        yield lost % run.lost_files
    for cause, name in run.problems:
        yield f"{name}: {CAUSES[cause]}"
