"""Cutting a document into passages, which join again to exactly its text."""

from collections.abc import Iterator

from chatapp import limits
from chatapp.attachments.results import CutDocument, Page, Piece, Reading
from chatapp.fulltext.stems import stems
from streaming.documents import Unit

_BREAKS = ("\n\n", "\n", "。", ". ", "，", " ")  # the best first


def cut(reading: Reading) -> CutDocument:
    pages = reading.pages
    if reading.unit is Unit.PART:
        pages = [Page(part) for part in _split(pages[0].text, limits.PART_BYTES)]
    pieces = []
    for number, page in enumerate(pages, 1):
        texts = list(_split(page.text, limits.PASSAGE_BYTES)) or [""]
        for at, text in enumerate(texts):
            picture = () if at else (page.jpeg, page.is_scan)
            terms = " ".join(stems(text))
            pieces.append(Piece(number, len(texts), text, terms, *picture))
    return CutDocument(pieces, reading.caveats, reading.unit)


def _split(text: str, most_bytes: int) -> Iterator[str]:
    """By bytes, since tokens follow those more closely than characters."""
    start = 0
    while start < len(text):
        encoded = text[start : start + most_bytes].encode()
        piece = encoded[:most_bytes].decode(errors="ignore")
        if start + len(piece) < len(text):
            piece = _up_to_a_break(piece)
        start += len(piece)
        yield piece


def _up_to_a_break(text: str) -> str:
    for mark in _BREAKS:
        if (at := text.rfind(mark, len(text) // 2)) > 0:
            return text[: at + len(mark)]
    return text
