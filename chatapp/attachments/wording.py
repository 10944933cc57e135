"""What comes of reading a file, in the user's language."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext, gettext_lazy, ngettext

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.attachments.results import Gap, Refusal
from streaming import ranges
from streaming.documents import Unit
from streaming.limits import MIB

_REFUSALS = {
    Refusal.EMPTY: gettext_lazy("This file is empty."),
    Refusal.TOO_MANY_CHARACTERS: gettext_lazy(
        "This file has more than %s characters. Attach a part of it."
    ),
    Refusal.TOO_MANY_PIXELS: gettext_lazy(
        "This image has more than %s million pixels."
    ),
    Refusal.TOO_MANY_PAGES: gettext_lazy(
        "This file has more than %s pages. Attach a part of it."
    ),
    Refusal.TOO_MANY_TILES: gettext_lazy(
        "This image is too long to stay legible in %s tiles. Attach a part of it."
    ),
    Refusal.UNPACKS_TOO_FAR: gettext_lazy(
        "This file unpacks past %s MB, or has too many cells. Attach a part of it."
    ),
    Refusal.ONLY_PICTURES: gettext_lazy(
        "This file holds only pictures. Save it as PDF first."
    ),
    Refusal.UNKNOWN_FORMAT: gettext_lazy(
        "This is not an image, a document or a text file."
    ),
    Refusal.ARCHIVE: gettext_lazy("This is an archive. Attach the files in it."),
    Refusal.HEIC: gettext_lazy("HEIC images cannot be read. Save it as JPEG first."),
    Refusal.IWORK: gettext_lazy(
        "Pages, Numbers and Keynote files cannot be read. Export it as PDF first."
    ),
    Refusal.OUTLOOK: gettext_lazy(
        "Outlook's .msg files cannot be read. Save it as .eml or PDF first."
    ),
    Refusal.DAMAGED_IMAGE: gettext_lazy("This image is damaged."),
    Refusal.DAMAGED_PDF: gettext_lazy("This PDF is damaged."),
    Refusal.DAMAGED_DOCUMENT: gettext_lazy(
        "This file is damaged, or in too old a format. Save a new copy of it."
    ),
    Refusal.LOCKED: gettext_lazy(
        "This file needs a password. Save a copy without one."
    ),
    Refusal.SLOW: gettext_lazy(
        "This file takes too long to read. Attach a smaller one."
    ),
    Refusal.TOO_MUCH_MEMORY: gettext_lazy(
        "This file takes too much memory to read. Attach a smaller one."
    ),
    Refusal.CRASHED: gettext_lazy(
        "Reading this file failed, and it may be damaged. Save a new copy of it."
    ),
    Refusal.TOO_MANY_AT_ONCE: gettext_lazy(
        "Too many of your files are waiting to be read. Try again in a moment."
    ),
}
_FIGURES = {
    Refusal.TOO_MANY_CHARACTERS: f"{limits.FILE_CHARS:,}",
    Refusal.TOO_MANY_PIXELS: f"{limits.IMAGE_PIXELS // 10**6}",
    Refusal.TOO_MANY_PAGES: f"{limits.FILE_PAGES:,}",
    Refusal.TOO_MANY_TILES: f"{limits.PICTURES_PER_FILE}",
    Refusal.UNPACKS_TOO_FAR: f"{limits.UNPACKED_BYTES // MIB}",
}

_GAPS: dict[str, object] = {
    Gap.GUESSED_ENCODING: gettext_lazy(
        "Read as {detail}. If that is wrong, save it as UTF-8."
    ),
    Gap.PICTURES: gettext_lazy("Pictures and embedded objects left out: {detail}."),
    Gap.PICTURES_ON_PAGES: gettext_lazy("Pictures are left out on p. {detail}."),
    Gap.SCANS: gettext_lazy(
        "Sent as pictures, to a model that takes them: p. {detail}."
    ),
    Gap.UNREAD_SCANS: gettext_lazy(
        "Scanned pages left out, after the first {pictures}: p. {detail}."
    ),
    Gap.JUMBLED: gettext_lazy(
        "Words may be out of order on p. {detail}, as in Arabic. "
        "The first {pictures} also go as pictures, to a model that takes them."
    ),
    Gap.DYNAMIC_FORM: gettext_lazy(
        "This is a dynamic form, whose fields are left out. Print it to PDF first."
    ),
    Gap.HIDDEN_SHEETS: gettext_lazy("Hidden sheets left out: {detail}."),
    Gap.HIDDEN_CELLS: gettext_lazy("Hidden rows or columns are left out of: {detail}."),
    Gap.UNCALCULATED: gettext_lazy(
        "Formulas that were saved with no result are blank in: {detail}."
    ),
    Gap.UNREAD_COMMENTS: gettext_lazy(
        "Its comments, and anything hidden, are left out. Save it in a newer format."
    ),
    Gap.SYMBOLS: gettext_lazy(
        "Some symbols or form fields could not be read. Save it as .docx or PDF."
    ),
    Gap.ENCLOSURES: gettext_lazy("Files inside it that are left out: {detail}."),
    Gap.ENCLOSURES_IN_PART: gettext_lazy(
        "Files inside it that are read only in part: {detail}. Attach them singly."
    ),
    Gap.MARKUP: gettext_lazy(
        "This page is long, so its markup, scripts and pictures are left out."
    ),
    Gap.ANIMATION: gettext_lazy("Only its first frame is given."),
}


def describe_refusal(refusal: Refusal) -> str:
    sentence = str(_REFUSALS[refusal])
    return sentence % _FIGURES[refusal] if refusal in _FIGURES else sentence


def describe_caveats(caveats: Iterable[Sequence[str]]) -> str:
    """A later release may know gaps of its own."""
    sentences = (
        str(_GAPS[gap]).format(detail=detail, pictures=limits.PICTURES_PER_FILE)
        for gap, detail in caveats
        if gap in _GAPS
    )
    return " ".join(sentences)


def describe_size(file: Attachment) -> str:
    count = file.page_count
    match file.unit:
        case Unit.PAGE:
            return ngettext("%d page", "%d pages", count) % count
        case Unit.SLIDE:
            return ngettext("%d slide", "%d slides", count) % count
        case Unit.TILE if count > 1:
            return ngettext("%d tile", "%d tiles", count) % count
        case Unit.PART if not file.is_image:
            return ngettext("about %d page", "about %d pages", count) % count
    return ""


def describe_pages(unit: str, pages: ranges.Ranges) -> str:
    is_one = len(pages) == 1 and pages[0][0] == pages[0][1]
    one, several = {
        Unit.SLIDE.value: (gettext("slide %s"), gettext("slides %s")),
        Unit.PART.value: (gettext("part %s"), gettext("parts %s")),
        Unit.TILE.value: (gettext("tile %s"), gettext("tiles %s")),
    }.get(unit, (gettext("page %s"), gettext("pages %s")))
    return (one if is_one else several) % ranges.written(pages)
