"""The .doc, .xls and .ppt files of old. office-oxide supplies what anydoc drops."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import anydoc
import office_oxide

from chatapp.attachments.formats.office import converting
from chatapp.attachments.results import Caveat, Gap, Reading

Node = dict[str, Any]  # of office-oxide's tree

_SLIDE_COMMENT = b"\x0f\x00\xe0\x2e"  # starts its record, which neither library reads
# How a chart, a PNG and a JPEG start in a workbook, and a text box or a cell's note.
_DRAWN = (b"\x09\x08\x10\x00\x00\x06\x20\x00", b"\x89PNG\r\n", b"\xff\xd8\xff\xe0")
_BOX = b"\xb6\x01\x12\x00"
_WORD = re.compile(r"[^\W_]+")
_MARGIN = re.compile("header|footer")
_FILLED_CELL = re.compile(r"(?<!\\)\| (?!--- )[^\s|]")


def read(data: bytes, kind: anydoc.Format) -> Reading:
    text, caveats = converting.convert(data, kind)
    name: Any = "xls" if kind == "xlsx" else kind
    try:
        sections = office_oxide.Document.from_bytes(data, name).to_ir()["sections"]
    except office_oxide.OfficeOxideError:
        return Reading.of_text(text, [*caveats, Caveat(Gap.UNREAD_COMMENTS)])
    if kind == "xlsx":
        notes = sum(1 for sheet in sections for _ in _elements(sheet, "endnote"))
        drawn = sum(map(data.count, _DRAWN)) + max(0, data.count(_BOX) - notes)
        return _workbook(text, converting.pictures(drawn), sections)
    if kind == "ppt":
        caveats += [Caveat(Gap.UNREAD_COMMENTS)] if _SLIDE_COMMENT in data else []
        slides = _slides(text, sections) if sections else []
        pairs = zip(slides, sections, strict=True)
        if slides and all(it.strip() or not _text(s["elements"]) for it, s in pairs):
            return converting.as_slides(slides, caveats)
        return Reading.of_text(text, caveats)  # no numbers are better than wrong ones
    margins = (_text(v) for s in sections for k, v in s.items() if _MARGIN.search(k))
    comments = [note for section in sections for note in _comments(section)]
    boxes = (
        _text(box) for section in sections for box in _elements(section, "text_box")
    )
    extras = converting.text_boxes(boxes) + comments
    return Reading.of_text(converting.with_extras(text, extras, margins), caveats)


def _workbook(text: str, caveats: list[Caveat], sheets: list[Node]) -> Reading:
    shown = [sheet for sheet in sheets if not sheet.get("hidden")]
    names = [sheet["title"] for sheet in shown]
    caveats += converting.hidden_sheets([s["title"] for s in sheets if s.get("hidden")])
    tables = [table for sheet in shown for table in _elements(sheet, "table")]
    cells = (cell for it in tables for row in it["rows"] for cell in row["cells"])
    if sum(bool(_text(cell)) for cell in cells) > len(_FILLED_CELL.findall(text)):
        filled = (sheet["title"] for sheet in shown if _text(sheet["elements"]))
        caveats.append(Caveat(Gap.HIDDEN_CELLS, ", ".join(filled)))
    notes = (
        converting.comment(
            _text(note), subject=f"{sheet['title']}!{note['marker'].split()[0]}"
        )
        for sheet in shown
        for note in _elements(sheet, "endnote")
    )
    text = converting.with_sheet_name(text, names)
    return Reading.of_text(converting.with_extras(text, notes), caveats)


def _slides(text: str, sections: list[Node]) -> list[str]:
    """Each block of anydoc's fuller text goes to the next slide that has its words."""
    unused = [Counter(_WORD.findall(_text(s["elements"]))) for s in sections]
    slides, at = [""] * len(sections), 0
    for block in text.split("\n\n"):
        words = Counter(_WORD.findall(block))
        if not block.startswith(">"):  # a speaker's note follows its slide
            onward = range(at, len(unused))
            enough = words.total() * 0.7
            at = next((n for n in onward if (words & unused[n]).total() >= enough), at)
            unused[at] -= words
        slides[at] += f"{block}\n\n"
    return slides


def _comments(section: Node) -> Iterator[str]:
    for note in _elements(section, "endnote"):
        if note.get("author") or note.get("marker") == "comment":
            yield converting.comment(_text(note), author=note.get("author"))


def _elements(section: Node, kind: str) -> Iterator[Node]:
    return (element for element in section["elements"] if element["type"] == kind)


def _text(node: object) -> str:
    return "".join(_runs(node)).strip()


def _runs(node: object) -> Iterator[str]:
    if isinstance(node, dict) and node.get("type") == "text":
        yield node["text"]
    elif isinstance(node, dict):
        yield from _runs([it for it in node.values() if isinstance(it, dict | list)])
        yield " "
    elif isinstance(node, list):
        for each in node:
            yield from _runs(each)
