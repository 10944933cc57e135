"""The readers, called as their child process calls them."""

from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from chatapp.attachments import formats


def read(name, data):
    with TemporaryDirectory() as folder:
        Path(folder, "upload").write_bytes(data)
        return formats.read(Path(folder, "upload"), name, "en")


def pages_of(document):
    pages = groupby(document.pieces, key=lambda piece: piece.page)
    return ["".join(piece.text for piece in pieces) for _, pieces in pages]


def text_of(document):
    return "".join(pages_of(document))


def gaps_of(document):
    return dict(document.caveats)
