"""A PDF gives the text of its pages."""

from pathlib import Path

from chatapp import limits
from chatapp.attachments.formats import is_pdf
from chatapp.attachments.results import ExtractedText, MostlyPictures, Refusal


def read(path: Path, name: str) -> ExtractedText | Refusal | None:
    if not is_pdf(path, name):
        return None
    import pypdf  # slow to load

    text = ""
    try:
        for page in pypdf.PdfReader(path).pages:
            text += page.extract_text() + "\n\n"
            if len(text) > limits.FILE_CHARS:
                break
    except pypdf.errors.FileNotDecryptedError:
        return Refusal.LOCKED_PDF
    except MemoryError:
        raise
    except Exception:  # damage shows as errors of every kind
        return Refusal.DAMAGED_PDF
    if not text.strip():
        return Refusal.SCANNED_PDF
    text_bytes = len(text.encode(errors="replace"))
    is_sparse = path.stat().st_size > text_bytes * limits.PDF_BYTES_PER_CHAR
    return ExtractedText(text, MostlyPictures() if is_sparse else None)
