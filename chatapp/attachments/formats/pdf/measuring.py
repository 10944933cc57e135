"""Where each word of a page stands."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_WORD = re.compile(r"\S+")
_LINE = re.compile(r"[^\r\n]+")
_RULE = "#=" * 40
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff]")


class Span(NamedTuple):
    """Some of a line, and where it starts and ends in the direction of reading."""

    text: str
    start: float
    end: float
    follows_a_space: bool = False  # a real one, and not one that PDFium supposes


class Line(NamedTuple):
    text: str
    words: list[Span]
    level: float  # of its middle
    height: float


def lines_of(page: pdfium.PdfPage) -> list[Line]:
    """In the order in which the page draws them."""
    with closing(page.get_textpage()) as text_page:
        lines = _lines_in(text_page)
    if not _is_shredded(lines):
        return lines
    with _ruled(page), closing(page.get_textpage()) as text_page:
        return [line for line in _lines_in(text_page) if _RULE not in line.text]


def _is_shredded(lines: list[Line]) -> bool:
    """PDFium takes a page with little text across it to be written downwards."""
    return sum(len(line.text) < 3 for line in lines) > max(2, len(lines) // 3)


@contextmanager
def _ruled(page: pdfium.PdfPage) -> Iterator[None]:
    """With a line of text right across its foot, which settles that it is not."""
    rule = raw.FPDFPageObj_NewTextObj(page.pdf, b"Courier", 1)
    wide = ctypes.create_string_buffer(f"{_RULE}\0".encode("utf-16-le"))
    raw.FPDFText_SetText(rule, ctypes.cast(wide, raw.FPDF_WIDESTRING))
    stretch = max(page.get_size()) / (0.6 * len(_RULE))  # Courier's width
    raw.FPDFPageObj_Transform(rule, stretch, 0, 0, 1, 0, 1)
    raw.FPDFPage_InsertObject(page, rule)
    try:
        yield
    finally:
        raw.FPDFPage_RemoveObject(page, rule)
        raw.FPDFPageObj_Destroy(rule)


def _lines_in(text_page: pdfium.PdfTextPage) -> list[Line]:
    text = _characters(text_page)
    is_mirrored = len(_RIGHT_TO_LEFT.findall(text)) * 2 > len("".join(text.split()))
    ruler = _Ruler(text_page, is_mirrored=is_mirrored)
    return [ruler.measure(line) for line in _LINE.finditer(text) if line[0].strip()]


def _characters(text_page: pdfium.PdfTextPage) -> str:
    """One for each of PDFium's, so that a place in the text is a place on the page."""
    text, count = text_page.get_text_range(), text_page.count_chars()
    if len(text) == count:
        return str(text)
    codes = (raw.FPDFText_GetUnicode(text_page, at) for at in range(count))
    return "".join(chr(code if code <= 0x10FFFF else 0xFFFD) for code in codes)


class _Ruler:
    def __init__(self, text_page: pdfium.PdfTextPage, *, is_mirrored: bool) -> None:
        self._page = text_page.raw
        self._is_mirrored = is_mirrored
        self._box = raw.FS_RECTF()
        self._pointer = ctypes.pointer(self._box)

    def measure(self, line: re.Match[str]) -> Line:
        """Along the line, since a wide table is often set on its side."""
        words = list(_WORD.finditer(line.string, *line.span()))
        angle = raw.FPDFText_GetCharAngle(self._page, words[0].start())
        turns = (round(angle / (math.pi / 2)) + 2 * self._is_mirrored) % 4
        spans = []
        for word in words:
            first, last = word.start(), word.end() - 1
            edges = self._edges(first, turns) + self._edges(last, turns)
            is_typed = not raw.FPDFText_IsGenerated(self._page, first - 1)
            spans.append(Span(word[0], min(edges), max(edges), is_typed))
        low, high = sorted(self._edges(words[0].start(), (turns + 1) % 4))
        return Line(line[0].rstrip(), spans, (low + high) / 2, high - low)

    def _edges(self, at: int, turns: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._page, at, self._pointer)
        box, sign = self._box, -1 if turns in (1, 2) else 1
        if turns % 2:
            return sign * box.bottom, sign * box.top
        return sign * box.left, sign * box.right
