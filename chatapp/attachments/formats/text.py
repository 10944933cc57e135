"""Text in any common encoding. It is tried last, so it refuses whatever is left."""

import re

import chardet

from chatapp.attachments.formats import File
from chatapp.attachments.results import Caveat, Gap, Reading, Refusal, UnreadableError

_SAMPLE_BYTES = 4_000_000

# A few accented letters fit any of these code pages, so only the reader's is tried.
_WESTERN = "cp1252"
_OTHERS = {
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1254": "az tr",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874 tis-620": "th",
}

_REFUSALS = {
    Refusal.DAMAGED_IMAGE: ".jpg .jpeg .png .gif .webp .avif .bmp .tif .tiff",
    Refusal.HEIC: ".heic .heif",
    Refusal.DAMAGED_DOCUMENT: ".doc .docx .epub .odp .ods .odt .ppt .pptx .xls .xlsx",
    Refusal.IWORK: ".key .numbers .pages",
    Refusal.OUTLOOK: ".msg",
    Refusal.ARCHIVE: ".7z .bz2 .gz .rar .tar .tgz .xz .zip",
}


def read(file: File) -> Reading:
    return Reading.of_text(*decode(file))


def decode(file: File) -> tuple[str, list[Caveat]]:
    found = chardet.detect(
        file.data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=_SAMPLE_BYTES,
        prefer_superset=True,
        exclude_encodings=_foreign_to(file.language),
    )
    encoding = found["encoding"] or "utf-8"
    text = file.data.decode(encoding, errors="replace")
    # A stray byte does not make a text binary, but one in twenty does.
    if (text.count("\0") + text.count("\ufffd")) * 20 > len(text):
        named = (it for it, known in _REFUSALS.items() if file.suffix in known.split())
        raise UnreadableError(next(named, Refusal.UNKNOWN_FORMAT))
    sample = re.search(r"[^\x00-\x7f].{0,20}", text)
    # With its byte order named, UTF-16 had no mark, and was guessed from a NUL or two.
    if sample is None or re.fullmatch(r"utf-(8|8-sig|16|32)", encoding.lower()):
        return text, []
    return text, [Caveat(Gap.GUESSED_ENCODING, f"{encoding}: “{sample[0].strip()}”")]


def _foreign_to(language: str) -> list[str]:
    code = language.partition("-")[0].lower()
    own = (page for page, codes in _OTHERS.items() if code in codes.split())
    return " ".join({_WESTERN, *_OTHERS} - {next(own, _WESTERN)}).split()
