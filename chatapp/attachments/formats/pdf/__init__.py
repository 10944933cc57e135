"""A PDF gives each page's text, form fields and comments, or else its picture."""

from chatapp.attachments.formats import File
from chatapp.attachments.results import Reading


def read(file: File) -> Reading | None:
    if file.suffix != ".pdf" and not file.data.startswith(b"%PDF-"):
        return None
    from chatapp.attachments.formats.pdf.pages import read_pages  # slow to load

    return read_pages(file.data)
