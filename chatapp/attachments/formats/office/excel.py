"""An .xlsx file, with its sheets' names and its cells' notes."""

import re
from collections.abc import Iterator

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
    for name, part in sheets.items():
        for notes in package.related(part, "comments").values():
            for note in each(package.xml(notes), "comment"):
                cell = f"{name}!{note.get('ref')}"
                yield converting.comment(words_in(note), subject=cell)
