"""Text in any common encoding. It is tried last, so it refuses whatever is left."""

import re
from pathlib import Path

import chardet

from chatapp import limits
from chatapp.attachments.results import ExtractedText, GuessedEncoding, Refusal

_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".bmp", ".tiff")
_OFFICE_SUFFIXES = (".doc", ".docx", ".odt", ".ods", ".ppt", ".pptx", ".xls", ".xlsx")


def read(path: Path, name: str) -> ExtractedText | Refusal:
    data = path.read_bytes()
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=4 * limits.FILE_CHARS,
        prefer_superset=True,
    )
    encoding = found["encoding"] or "utf-8"
    text = data.decode(encoding, errors="replace")
    # A stray byte does not make a text binary, but one in twenty does.
    if (text.count("\0") + text.count("\ufffd")) * 20 > len(text):
        return _why_not_text(name)
    sample = re.search(r"[^\x00-\x7f].{0,20}", text)
    if sample is None or encoding.lower().startswith("utf"):
        return ExtractedText(text)
    return ExtractedText(text, GuessedEncoding(encoding, sample[0].strip()))


def _why_not_text(name: str) -> Refusal:
    if name.endswith(_IMAGE_SUFFIXES):
        return Refusal.DAMAGED_IMAGE
    if name.endswith((".heic", ".heif")):
        return Refusal.HEIC
    if name.endswith(_OFFICE_SUFFIXES):
        return Refusal.OFFICE
    return Refusal.UNKNOWN_FORMAT
