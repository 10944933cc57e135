"""An .xlsx file, with its sheets' names and its cells' notes."""

import re
from collections.abc import Iterator
from functools import cache

from chatapp.attachments.formats.office import converting
from chatapp.attachments.formats.office.package import (
    Package,
    attribute,
    each,
    words_in,
)
from chatapp.attachments.results import Caveat, Gap, Reading

# Sought in the bytes, since a large sheet's tree would take a gigabyte.
_SIGNS = {
    Gap.HIDDEN_CELLS: re.compile(rb'<(?:\w+:)?(?:row|col) [^>]*\bhidden="(?:1|true)"'),
    Gap.UNCALCULATED: re.compile(
        rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
    ),
}
_VALUE = re.compile(rb'<c r="(\w+)"([^>]*)>(?:<f[^<]*(?:</f>)?)?<v>([^<]*)</v>')


def read(package: Package) -> Reading:
    text = converting.markdown_of(package.data, "xlsx")
    drawn = package.names(r"xl/(media/.+|charts/chart[^/]*\.xml|embeddings/.+)")
    caveats = converting.pictures(len(drawn))
    if package.main.endswith(".bin"):
        return Reading.of_text(text, [*caveats, Caveat(Gap.UNREAD_COMMENTS)])

    parts, shown, hidden = package.related(package.main, "worksheet"), {}, []
    for sheet in each(package.xml(package.main), "sheet"):
        if sheet.get("state", "visible") != "visible":
            hidden.append(sheet.get("name", ""))
        elif part := parts.get(attribute(sheet, "id")):
            shown[sheet.get("name", "")] = part
    caveats += converting.hidden_sheets(hidden)
    caveats += _caveats(package, shown)
    text = converting.with_sheet_name(text, list(shown))
    return Reading.of_text(
        converting.with_extras(text, _notes(package, shown)), caveats
    )


def _caveats(package: Package, sheets: dict[str, str]) -> Iterator[Caveat]:
    for gap, sign in _SIGNS.items():
        names = [n for n, part in sheets.items() if sign.search(package.read(part))]
        if names:
            yield Caveat(gap, ", ".join(names))


def _notes(package: Package, sheets: dict[str, str]) -> Iterator[str]:
    """Excel keeps a copy of each thread of comments among these."""
    strings = cache(lambda: _shared_strings(package))
    for name, part in sheets.items():
        for notes in package.related(part, "comments").values():
            values = {cell[1]: cell for cell in _VALUE.finditer(package.read(part))}
            for note in each(package.xml(notes), "comment"):
                subject = f"{name}!{note.get('ref')}"
                # The table has no letters or numbers to find the cell by.
                if cell := values.get(note.get("ref", "").encode()):
                    value = cell[3].decode(errors="replace")
                    is_shared = b't="s"' in cell[2]
                    subject += (
                        f" (“{strings().get(value, '') if is_shared else value}”)"
                    )
                yield converting.comment(words_in(note), subject=subject)
        for drawing in package.related(part, "drawing").values():
            boxes = each(package.xml(drawing), "txBody")
            yield from converting.text_boxes(map(words_in, boxes))


def _shared_strings(package: Package) -> dict[str, str]:
    parts = package.related(package.main, "sharedStrings").values()
    items = (item for part in parts for item in each(package.xml(part), "si"))
    return {str(number): words_in(item) for number, item in enumerate(items)}
