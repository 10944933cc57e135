"""Small files of the kinds that people attach."""

import io
import zipfile
from pathlib import Path

import pypdf
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from pypdf.generic import ContentStream, DictionaryObject, NameObject

DOCUMENTS = Path(__file__).parents[1] / "documents"


def document(name):
    return (DOCUMENTS / name).read_bytes()


def uploaded(data):
    return SimpleUploadedFile("upload", data)


def picture(kind="PNG", size=(40, 20), mode="RGB", colour="red", **options):
    data = io.BytesIO()
    Image.new(mode, size, colour).save(data, kind, **options)
    return data.getvalue()


SCAN = object()  # a page of `pdf` that is only a picture


def pdf(*pages, password=None, change=None):
    """A page is its text, or a list of (x, y, text), or SCAN."""

    def names(**entries):
        return DictionaryObject({NameObject(f"/{k}"): v for k, v in entries.items()})

    writer, data = pypdf.PdfWriter(), io.BytesIO()
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for texts in pages:
        if texts is SCAN:
            writer.append(io.BytesIO(picture("PDF", (60, 80))))
            continue
        if isinstance(texts, str):
            lines = enumerate(texts.split("\n"))
            texts = [(40, 800 - 14 * at, line) for at, line in lines]
        page, content = writer.add_blank_page(595, 842), ContentStream(None, None)
        page[NameObject("/Resources")] = names(Font=names(F=font))
        drawn = (f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in texts)
        content.set_data("\n".join(drawn).encode())
        page.replace_contents(content)
    if change:
        change(writer)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(data)
    return data.getvalue()


def manual(pages):
    """Each page has about 700 tokens, and a word of its own: `code7` on page 7."""
    filler = "\n".join(["The harbour keeps its ledger of berths, tides and fees."] * 36)
    return pdf(*(f"Its key is code{n}.\n{filler}" for n in range(1, pages + 1)))


def rezipped(data, **changes):
    """Each change is a function of a part, by the last word of its name."""
    source, copy = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            change = changes.get(Path(name).stem, bytes)
            archive.writestr(name, change(source.read(name)))
    return copy.getvalue()


def attach(client, name, data):
    return client.upload(name, data).json()["file"]["id"]
