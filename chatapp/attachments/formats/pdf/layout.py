"""A page's text. In a table each cell keeps its row and column, so a blank one shows.

Padding doubles the characters, so only lines in and around a table get any.
"""

from collections.abc import Container
from itertools import groupby, pairwise
from statistics import median

from chatapp.attachments.formats.pdf.measuring import Line, Span

_GAP_LETTERS = 2.2  # a space that is wider than so many letters parts two cells
_TIGHT_LETTERS = 0.75  # and in a table so does this, if no space was typed there
_JOINED_LETTERS = 0.2
_NEARBY_LINES = 3  # a row may wrap, or have a single cell
_ALIGNED_POINTS = 1
_COLUMNS = 200  # at most, however small the letters

# A line that may be one cell, and how many in a row make a column of them.
_CELL_WORDS, _CELL_BYTES, _COLUMN_LINES = 4, 36, 3


def text_of(lines: list[Line]) -> str:
    lines = _in_rows(lines)
    texts, words = [line.text for line in lines], [line.words for line in lines]
    if in_tables := _in_tables(words):
        starts = {round(it.start) for at in in_tables for it in _cells(words[at])[1:]}
        rows = {at: _cells(words[at], _TIGHT_LETTERS, starts) for at in in_tables}
        margin = min(cells[0].start for cells in rows.values())
        letter = _column_width(list(rows.values()), margin)
        for at, cells in rows.items():
            texts[at] = _padded(cells, margin, letter)
    return "\n".join(texts)


def _in_rows(lines: list[Line]) -> list[Line]:
    """A form or table may be drawn a column at a time. Columns of prose stay apart."""
    result: list[Line] = []
    row_places: list[int] = []
    for is_short, group in groupby(lines, key=_may_be_a_cell):
        run = list(group)
        if not (is_short and len(run) >= _COLUMN_LINES):
            result += run
            continue
        for line in run:
            at = next((at for at in row_places if _is_beside(result[at], line)), None)
            if at is None:
                row_places.append(len(result))
                result.append(line)
            else:
                words = sorted(result[at].words + line.words, key=lambda it: it.start)
                text = " ".join(cell.text for cell in _cells(words))
                result[at] = result[at]._replace(text=text, words=words)
    return result


def _may_be_a_cell(line: Line) -> bool:
    is_short = len(line.text.encode(errors="replace")) <= _CELL_BYTES
    return is_short and len(line.words) <= _CELL_WORDS


def _is_beside(row: Line, line: Line) -> bool:
    return abs(row.level - line.level) < 0.4 * min(row.height, line.height)


def _letter_width(words: list[Span]) -> float:
    """Rows of dots, as in a table of contents, would make it far too small."""
    words = [word for word in words if word.text[0].isalnum()] or words
    return max(0.1, median((it.end - it.start) / len(it.text) for it in words))


def _column_width(rows: list[list[Span]], margin: float) -> float:
    """Of a character of the text. Narrow enough that no cell pushes the next along."""
    letter = _letter_width([cell for cells in rows for cell in cells])
    needed = (
        (after.start - cell.start) / (len(cell.text) + 2)
        for cells in rows
        for cell, after in pairwise(cells)
    )
    reach = max(cells[-1].end for cells in rows) - margin
    return max(min([letter, *needed]), letter * 0.6, reach / _COLUMNS)


def _cells(
    words: list[Span], tight: float = _GAP_LETTERS, starts: Container[int] = ()
) -> list[Span]:
    """`starts` are where other rows have a cell."""
    cells, letter = words[:1], _letter_width(words)
    for word in words[1:]:
        text, start, end, _ = cells[-1]
        gap = max(word.start - end, start - word.end) / letter
        least = _JOINED_LETTERS if round(word.start) in starts else tight
        if gap > (_GAP_LETTERS if word.follows_a_space else least):
            cells.append(word)
        else:
            space = " " if word.follows_a_space or abs(gap) > _JOINED_LETTERS else ""
            edges = min(start, word.start), max(end, word.end)
            cells[-1] = Span(text + space + word.text, *edges)
    return sorted(cells, key=lambda cell: cell.start)


def _in_tables(lines: list[list[Span]]) -> set[int]:
    """A line with a gap is no table by itself: it may be a page's header."""
    rows = [_cells(line) for line in lines]
    gapped = {at: cells[1:] for at, cells in enumerate(rows) if cells[1:]}
    found: set[int] = set()
    for at, cells in gapped.items():
        near = set(range(at - _NEARBY_LINES, at + _NEARBY_LINES + 1))
        others = near.intersection(range(len(lines))) - {at}
        words = [word for n in others for word in lines[n][1:]]
        if others & gapped.keys() or any(_is_under(cell, words) for cell in cells):
            found |= others | {at}
    # A long description can put any number of lines between two rows.
    columns = [cell for at in found & gapped.keys() for cell in gapped[at]]
    for at in set(range(len(rows))) - found if columns else ():
        is_rest = at in gapped or len(lines[at]) <= _CELL_WORDS
        if is_rest and any(_is_aligned(rows[at][-1], cell) for cell in columns):
            found.add(at)
    return found


def _is_under(cell: Span, words: list[Span]) -> bool:
    """Whether it has a heading, which need not have a gap of its own."""
    return any(
        not word.follows_a_space and word.start < cell.end and cell.start < word.end
        for word in words
    )


def _is_aligned(one: Span, other: Span) -> bool:
    return min(abs(one.start - other.start), abs(one.end - other.end)) < _ALIGNED_POINTS


def _padded(cells: list[Span], margin: float, letter: float) -> str:
    line = ""
    for text, start, *_ in cells:
        column = round((start - margin) / letter)
        line = (line and f"{line}  ").ljust(column) + text
    return line
