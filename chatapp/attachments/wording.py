"""What comes of reading a file, in the user's language."""

from django.utils.translation import gettext, gettext_lazy

from chatapp import limits
from chatapp.attachments.results import (
    GuessedEncoding,
    MostlyPictures,
    Refusal,
    TextWarning,
)

_REFUSALS = {
    Refusal.EMPTY: gettext_lazy("This file is empty."),
    Refusal.TOO_MANY_CHARACTERS: gettext_lazy(
        "This file has more than %s characters. Attach a part of it."
    ),
    Refusal.TOO_MANY_PIXELS: gettext_lazy(
        "This image has more than %s million pixels."
    ),
    Refusal.UNKNOWN_FORMAT: gettext_lazy("This is not an image, a PDF or a text file."),
    Refusal.HEIC: gettext_lazy("HEIC images cannot be read. Save it as JPEG first."),
    Refusal.OFFICE: gettext_lazy(
        "Office files cannot be read. Save it as PDF or CSV first."
    ),
    Refusal.DAMAGED_IMAGE: gettext_lazy("This image is damaged."),
    Refusal.DAMAGED_PDF: gettext_lazy("This PDF is damaged."),
    Refusal.LOCKED_PDF: gettext_lazy(
        "This PDF needs a password. Save a copy without one."
    ),
    Refusal.SCANNED_PDF: gettext_lazy(
        "This PDF holds no text, and may be a scan. Attach its pages as images."
    ),
    Refusal.SLOW_PDF: gettext_lazy(
        "This PDF takes too long to read. Attach a part of it."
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
}


def describe_refusal(refusal: Refusal) -> str:
    sentence = str(_REFUSALS[refusal])
    return sentence % _FIGURES[refusal] if refusal in _FIGURES else sentence


def describe_warning(warning: TextWarning | None) -> str:
    match warning:
        case GuessedEncoding(encoding, sample):
            return gettext(
                "Read as %(encoding)s: “%(sample)s”. "
                "If that is wrong, save it as UTF-8."
            ) % {"encoding": encoding, "sample": sample}
        case MostlyPictures():
            return gettext(
                "This PDF has little text for its size. "
                "The model sees no pictures in it."
            )
        case None:
            return ""
