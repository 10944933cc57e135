"""The formats that can be attached. They are read in a child process, with no Django.

To add one, write a module with `read(file)`, which gives None for a file of another
format, and name it in `read_as_is`. A new refusal or gap needs a sentence in `wording`.
The server imports this module, so it must not import a format at its top.
"""

from pathlib import Path, PurePosixPath
from typing import NamedTuple

from chatapp import limits
from chatapp.attachments.cutting import cut
from chatapp.attachments.results import (
    CleanImage,
    CutDocument,
    Reading,
    Refusal,
    UnreadableError,
)
from streaming.text import storable


class File(NamedTuple):
    name: str
    data: bytes
    language: str = ""  # its reader's, which hints at an old encoding
    depth: int = 0  # how many emails it is inside

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


def read(path: Path, name: str, language: str) -> CleanImage | CutDocument | Refusal:
    try:
        result = read_as_is(File(name, path.read_bytes(), language))
        return result if isinstance(result, CleanImage) else cut(_checked(result))
    except UnreadableError as error:
        return error.refusal


def read_web_page(data: bytes, media_type: str, charset: str) -> tuple[str, str]:
    """Its title and its text."""
    from chatapp.attachments.formats import web_page

    title, text = web_page.read(data, media_type, charset)
    return title, _tidy(text).strip()[: limits.FILE_CHARS]


def read_as_is(file: File) -> CleanImage | Reading:
    from chatapp.attachments.formats import html, image, mail, office, pdf, text

    return (
        image.read(file)
        or pdf.read(file)
        or office.read(file)
        or mail.read(file)
        or html.read(file)
        or text.read(file)
    )


def _checked(reading: Reading) -> Reading:
    if sum(len(page.text) for page in reading.pages) > limits.FILE_CHARS:
        raise UnreadableError(Refusal.TOO_MANY_CHARACTERS)
    if not any(page.text.strip() or page.jpeg for page in reading.pages):
        raise UnreadableError(Refusal.EMPTY)
    return reading._replace(
        pages=[page._replace(text=_tidy(page.text)) for page in reading.pages],
        caveats=[it._replace(detail=_tidy(it.detail)[:500]) for it in reading.caveats],
    )


def _tidy(text: str) -> str:
    return storable(text).replace("\r\n", "\n").replace("\r", "\n")
