"""How an import has gone, for the page and for the terminal."""

from collections.abc import Iterator

from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp import limits
from chatapp.importing.models import Import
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
    Cause.ZIP_IN_ZIP: _(
        "This zip holds other zips. Unpack it, and import the one with the chats."
    ),
    Cause.LOCKED: _("This zip has a password. Unpack it, and import its JSON file."),
    Cause.DAMAGED: _("The file is damaged or cut short. Download it again."),
    Cause.UNPACKS_TOO_FAR: format_lazy(
        _(
            "Its chats are too large: the limit is {} GB unpacked, "
            "and {} times their packed size."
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


def notes(run: Import) -> Iterator[str]:
    if run.skipped:
        yield gettext("Chats are skipped if they have no words.")
    if run.lost_files:
        lost = gettext("Files that it did not hold, or that could not be read: %d.")
        yield lost % run.lost_files
    for cause, name in run.problems:
        yield f"{name}: {CAUSES[cause]}"
