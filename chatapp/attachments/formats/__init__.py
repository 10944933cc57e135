"""The formats that can be attached. They are read in a child process, with no Django.

To add one, write a module with `read(path, name)`, which gives None for a file of
another format, and call it from `_read`. A new refusal needs a sentence in `wording`.
The server imports this module, so it must not import a format at its top.
"""

from pathlib import Path

from chatapp import limits
from chatapp.attachments.results import CleanImage, ExtractedText, Refusal
from streaming.text import storable

Result = CleanImage | ExtractedText | Refusal


def read(path: Path, name: str) -> Result:
    result = _read(path, name.lower())
    if not isinstance(result, ExtractedText):
        return result
    if not result.text.strip():
        return Refusal.EMPTY
    if len(result.text) > limits.FILE_CHARS:
        return Refusal.TOO_MANY_CHARACTERS
    text = storable(result.text).replace("\r\n", "\n").replace("\r", "\n")
    return result._replace(text=text)


def is_pdf(path: Path, name: str) -> bool:
    with path.open("rb") as file:
        return name.lower().endswith(".pdf") or file.read(5) == b"%PDF-"


def _read(path: Path, name: str) -> Result:
    from chatapp.attachments.formats import image, pdf, text

    return image.read(path, name) or pdf.read(path, name) or text.read(path, name)
