"""A page's text. In a table each cell keeps its column, so that a blank one shows.

Padding doubles the characters, so only lines in and around a table get any.
"""

import ctypes
import math
import re
from contextlib import closing
from statistics import median
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_WORD = re.compile(r"\S+")
_LINE = re.compile(r"[^\r\n]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff]")

_GAP_LETTERS = 2.2  # a space that is wider than so many letters parts two cells
_TIGHT_LETTERS = 0.75  # and in a table so does this, if no space was typed there
_NEARBY_LINES = 3  # a row may wrap, or have a single cell
_COLUMNS = 200  # at most, however small the letters


class _Span(NamedTuple):
    """Some of a line, and where it starts and ends in the direction of reading."""

    text: str
    start: float
    end: float
    follows_a_space: bool = False  # a real one, and not one that PDFium supposes


def text_of(page: pdfium.PdfPage) -> str:
    with closing(page.get_textpage()) as text_page:
        text, ruler = _characters(text_page), _Ruler(text_page)
        is_mirrored = len(_RIGHT_TO_LEFT.findall(text)) * 3 > len(text)
        found = [line for line in _LINE.finditer(text) if line[0].strip()]
        words = [ruler.words_of(line, is_mirrored=is_mirrored) for line in found]
    lines = [line[0].rstrip() for line in found]
    if rows := {at: _cells(words[at], _TIGHT_LETTERS) for at in _in_tables(words)}:
        margin = min(cells[0].start for cells in rows.values())
        reach = max(cells[-1].end for cells in rows.values()) - margin
        letter = _letter_width([word for at in rows for word in words[at]])
        for at, cells in rows.items():
            lines[at] = _padded(cells, margin, max(letter * 0.8, reach / _COLUMNS))
    return "\n".join(lines)


def _characters(text_page: pdfium.PdfTextPage) -> str:
    """One for each of PDFium's, so that a place in the text is a place on the page."""
    text, count = text_page.get_text_range(), text_page.count_chars()
    if len(text) == count:
        return str(text)
    codes = (raw.FPDFText_GetUnicode(text_page, at) for at in range(count))
    return "".join(chr(code if code <= 0x10FFFF else 0xFFFD) for code in codes)


class _Ruler:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._page = text_page.raw
        self._box = raw.FS_RECTF()
        self._pointer = ctypes.pointer(self._box)

    def words_of(self, line: re.Match[str], *, is_mirrored: bool) -> list[_Span]:
        """Measured along the line, since a wide table is often set on its side."""
        words = list(_WORD.finditer(line.string, *line.span()))
        angle = raw.FPDFText_GetCharAngle(self._page, words[0].start())
        turns = (round(angle / (math.pi / 2)) + 2 * is_mirrored) % 4
        spans = []
        for word in words:
            edges = self._edges(word.start(), turns) + self._edges(
                word.end() - 1, turns
            )
            is_typed = not raw.FPDFText_IsGenerated(self._page, word.start() - 1)
            spans.append(_Span(word[0], min(edges), max(edges), is_typed))
        return spans

    def _edges(self, at: int, turns: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._page, at, self._pointer)
        box, sign = self._box, -1 if turns in (1, 2) else 1
        if turns % 2:
            return sign * box.bottom, sign * box.top
        return sign * box.left, sign * box.right


def _letter_width(words: list[_Span]) -> float:
    """Rows of dots, as in a table of contents, would make it far too small."""
    words = [word for word in words if word.text[0].isalnum()] or words
    return max(0.1, median((it.end - it.start) / len(it.text) for it in words))


def _cells(words: list[_Span], tight: float = _GAP_LETTERS) -> list[_Span]:
    cells, letter = words[:1], _letter_width(words)
    for word in words[1:]:
        text, start, end, _ = cells[-1]
        wide = letter * (_GAP_LETTERS if word.follows_a_space else tight)
        if max(word.start - end, start - word.end) > wide:
            cells.append(word)
        else:
            edges = min(start, word.start), max(end, word.end)
            cells[-1] = _Span(f"{text} {word.text}", *edges)
    return sorted(cells, key=lambda cell: cell.start)


def _in_tables(lines: list[list[_Span]]) -> set[int]:
    """A line with a gap is no table by itself: it may be a page's header."""
    gapped = {at: it for at, line in enumerate(lines) if (it := _cells(line)[1:])}
    found: set[int] = set()
    for at, cells in gapped.items():
        near = set(range(at - _NEARBY_LINES, at + _NEARBY_LINES + 1))
        others = near.intersection(range(len(lines))) - {at}
        words = [word for n in others for word in lines[n][1:]]
        if others & gapped.keys() or any(_is_under(cell, words) for cell in cells):
            found |= others | {at}
    return found


def _is_under(cell: _Span, words: list[_Span]) -> bool:
    """Whether it has a heading, which need not have a gap of its own."""
    return any(
        not word.follows_a_space and word.start < cell.end and cell.start < word.end
        for word in words
    )


def _padded(cells: list[_Span], margin: float, letter: float) -> str:
    line = ""
    for text, start, *_ in cells:
        column = round((start - margin) / letter)
        line = (line and f"{line}  ").ljust(column) + text
    return line
