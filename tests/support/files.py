"""Small files of the kinds that people attach."""

import io

import pypdf
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from pypdf.generic import ContentStream, DictionaryObject, NameObject


def uploaded(data):
    return SimpleUploadedFile("upload", data)


def picture(kind="PNG", size=(40, 20), mode="RGB", colour="red", **options):
    data = io.BytesIO()
    Image.new(mode, size, colour).save(data, kind, **options)
    return data.getvalue()


def pdf(*pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{k}"): v for k, v in entries.items()})

    writer, data = pypdf.PdfWriter(), io.BytesIO()
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, content = writer.add_blank_page(200, 200), ContentStream(None, None)
        page[NameObject("/Resources")] = names(Font=names(F=font))
        content.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(data)
    return data.getvalue()
