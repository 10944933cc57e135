"""From a user's file to what a model can take, or to a sentence on why it cannot."""

import io
import re
import subprocess
import sys
from typing import NamedTuple

import chardet
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from chatapp.attachments import pdf_worker
from streaming import limits
from streaming.text import storable

_IMAGE_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF"]
_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".bmp", ".tiff")
_OFFICE_SUFFIXES = (".doc", ".docx", ".odt", ".ods", ".ppt", ".pptx", ".xls", ".xlsx")

Image.MAX_IMAGE_PIXELS = None  # `as_jpeg` checks what will really be decoded


class Reading(NamedTuple):
    text: str
    doubt: str = ""  # why the text may not be what the user meant to give


def as_jpeg(data: bytes) -> bytes | None:
    """Upright, scaled down and with no metadata. None if this is not an image."""
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=_IMAGE_FORMATS)
    except (OSError, ValueError):
        return None
    side = (limits.IMAGE_SIDE, limits.IMAGE_SIDE)
    image.draft(None, side)
    if image.width * image.height > limits.IMAGE_PIXELS:
        too_large = _("This image has more than %s million pixels.")
        raise ValidationError(too_large % (limits.IMAGE_PIXELS // 10**6))
    try:
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
            image = image.convert("I").point(lambda level: level / 256)
        image = image.convert("RGBA")
    except (OSError, ValueError, SyntaxError):
        raise ValidationError(_("This image is damaged.")) from None
    image.thumbnail(side)
    # A new image has none of the old one's metadata.
    flat, jpeg = Image.new("RGB", image.size, "white"), io.BytesIO()
    flat.paste(image, mask=image)
    flat.save(jpeg, "JPEG", quality=88, subsampling=0)  # keeps screenshots legible
    return jpeg.getvalue()


def as_text(name: str, data: bytes) -> Reading:
    name = name.lower()
    is_pdf = name.endswith(".pdf") or data.startswith(b"%PDF-")
    text, doubt = _read_pdf(data) if is_pdf else _decode(name, data)
    if not text.strip():
        raise ValidationError(_("This file is empty."))
    if len(text) > limits.FILE_CHARS:
        too_long = _("This file has more than %s characters. Attach a part of it.")
        raise ValidationError(too_long % f"{limits.FILE_CHARS:,}")
    return Reading(storable(text).replace("\r\n", "\n").replace("\r", "\n"), doubt)


def _decode(name: str, data: bytes) -> Reading:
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
        raise ValidationError(_why_not_text(name))
    sample = re.search(r"[^\x00-\x7f].{0,20}", text)
    if sample is None or encoding.lower().startswith("utf"):
        return Reading(text)
    doubt = _("Read as %(encoding)s: “%(sample)s”. If that is wrong, save it as UTF-8.")
    return Reading(text, doubt % {"encoding": encoding, "sample": sample[0].strip()})


def _why_not_text(name: str) -> str:
    if name.endswith(_IMAGE_SUFFIXES):
        return _("This image is damaged.")
    if name.endswith((".heic", ".heif")):
        return _("HEIC images cannot be read. Save it as JPEG first.")
    if name.endswith(_OFFICE_SUFFIXES):
        return _("Office files cannot be read. Save it as PDF or CSV first.")
    return _("This is not an image, a PDF or a text file.")


def _read_pdf(data: bytes) -> Reading:
    """In a process of its own: a PDF can take any time, and would hold the GIL."""
    command = [sys.executable, "-P", pdf_worker.__file__]
    command += [str(limits.FILE_CHARS), str(limits.PDF_SECONDS)]
    try:
        worker = subprocess.run(
            command, input=data, capture_output=True, timeout=limits.PDF_SECONDS
        )
    except subprocess.TimeoutExpired:
        slow = _("This PDF takes too long to read. Attach a part of it.")
        raise ValidationError(slow) from None
    if worker.returncode == pdf_worker.LOCKED:
        raise ValidationError(_("This PDF needs a password. Save a copy without one."))
    if worker.returncode:
        raise ValidationError(_("This PDF is damaged."))
    if not worker.stdout.strip():
        raise ValidationError(
            _("This PDF holds no text, and may be a scan. Attach its pages as images.")
        )
    is_sparse = len(data) > len(worker.stdout) * limits.PDF_BYTES_PER_CHAR
    doubt = _(
        "This PDF has little text for its size. The model sees no pictures in it."
    )
    return Reading(worker.stdout.decode(), doubt if is_sparse else "")
