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
_WORD = re.compile(r"[^\W\d_]+")
_FILLED_CELL = re.compile(r"(?<!\\)\| (?!--- )[^\s|]")


def read(data: bytes, kind: anydoc.Format) -> Reading:
    text, caveats = converting.convert(data, kind)
    name: Any = "xls" if kind == "xlsx" else kind
    try:
        sections = office_oxide.Document.from_bytes(data, name).to_ir()["sections"]
    except office_oxide.OfficeOxideError:
        return Reading.of_text(text, [*caveats, Caveat(Gap.UNREAD_COMMENTS)])
    if kind == "xlsx":
        return _workbook(text, caveats, sections)
    if kind == "ppt" and sections:
        unread = [Caveat(Gap.UNREAD_COMMENTS)] if _SLIDE_COMMENT in data else []
        return converting.as_slides(_slides(text, sections), caveats + unread)
    margins = (_text(s.get(edge)) for s in sections for edge in ("header", "footer"))
    notes = (note for section in sections for note in _comments(section))
    return Reading.of_text(converting.with_extras(text, notes, margins), caveats)


def _workbook(text: str, caveats: list[Caveat], sheets: list[Node]) -> Reading:
    shown = [sheet for sheet in sheets if not sheet.get("hidden")]
    names = [sheet["title"] for sheet in shown]
    caveats += converting.hidden_sheets([s["title"] for s in sheets if s.get("hidden")])
    tables = [table for sheet in shown for table in _elements(sheet, "table")]
    cells = (cell for it in tables for row in it["rows"] for cell in row["cells"])
    if sum(bool(_text(cell)) for cell in cells) > len(_FILLED_CELL.findall(text)):
        caveats.append(Caveat(Gap.HIDDEN_CELLS, ", ".join(names)))
    notes = (
        converting.comment(_text(note), subject=f"{sheet['title']}!{note['marker']}")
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
