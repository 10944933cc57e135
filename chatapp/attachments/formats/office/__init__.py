"""Word, Excel and PowerPoint files, OpenDocument, RTF and EPUB.

anydoc turns each into Markdown, but drops some things without a word: comments,
headers, the numbers of slides, and hidden cells. A module for each family adds those,
or says that they are left out.
"""

import re
import zipfile
import zlib
from xml.etree.ElementTree import ParseError

import anydoc

from chatapp.attachments.formats import File
from chatapp.attachments.formats.office import (
    excel,
    legacy,
    opendocument,
    powerpoint,
    rtf,
    word,
)
from chatapp.attachments.formats.office.converting import convert
from chatapp.attachments.formats.office.package import Package
from chatapp.attachments.results import Caveat, Gap, Reading, Refusal, UnreadableError

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OLD_FIELDS = ("FORMCHECKBOX", "FORMDROPDOWN", " SYMBOL ")
_DAMAGE = (
    *(anydoc.ConvertError, ParseError),
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError),
)


def read(file: File) -> Reading | None:
    kind = anydoc.format_from_bytes(file.data)
    if kind is None and file.data.startswith((_ZIP, _COMPOUND)):
        kind = anydoc.format_from_extension(file.suffix)  # it is locked, or cut off
    if kind is None or kind in ("pdf", "csv"):
        return None
    try:
        reading = _read(file.data, kind)
    except anydoc.EncryptedError:
        raise UnreadableError(Refusal.LOCKED) from None
    except anydoc.ResourceLimitError:
        raise UnreadableError(Refusal.UNPACKS_TOO_FAR) from None
    except _DAMAGE:
        raise UnreadableError(Refusal.DAMAGED_DOCUMENT) from None
    has_pictures = any(caveat.gap is Gap.PICTURES for caveat in reading.caveats)
    if has_pictures and not any(page.text.strip() for page in reading.pages):
        raise UnreadableError(Refusal.ONLY_PICTURES)
    if kind in ("doc", "rtf", "odt") and _has_symbols(file.data, reading):
        return reading._replace(caveats=[*reading.caveats, Caveat(Gap.SYMBOLS)])
    return reading


def _has_symbols(data: bytes, reading: Reading) -> bool:
    """Or an old form's boxes and lists. Only in a .docx file can we spell them out."""
    source = Package(data).read("content.xml") if data.startswith(_ZIP) else data
    marks = (
        mark.encode(code) for mark in _OLD_FIELDS for code in ("ascii", "utf-16-le")
    )
    is_private = re.search("[\uf020-\uf0ff]", reading.pages[0].text)
    return bool(is_private) or any(mark in source for mark in marks)


def _read(data: bytes, kind: anydoc.Format) -> Reading:
    if kind == "rtf":
        return rtf.read(data)
    if not data.startswith(_ZIP):
        return legacy.read(data, kind)
    package = Package(data)
    match kind:
        case "docx":
            return word.read(package)
        case "xlsx":
            return excel.read(package)
        case "pptx":
            return powerpoint.read(package)
        case "odt" | "ods" | "odp":
            return opendocument.read(package, kind)
    return Reading.of_text(*convert(data, kind))
