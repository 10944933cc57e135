"""OpenDocument's text, sheets and slides, which are mended before anydoc reads them."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import anydoc

from chatapp.attachments.formats.office import converting
from chatapp.attachments.formats.office.package import (
    Package,
    attribute,
    each,
    local_name,
)
from chatapp.attachments.formats.office.symbols import shifted
from chatapp.attachments.results import Reading, Refusal, UnreadableError

_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def read(package: Package, kind: anydoc.Format) -> Reading:
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise UnreadableError(Refusal.LOCKED)
    content = package.xml("content.xml")
    hidden = _take_hidden_sheets(content)
    _spell_out_comments(content)
    _shift_digits(content)
    for show in each(content, "presentation"):
        _mark_slides(show)
    data = package.replacing({"content.xml": ElementTree.tostring(content, "utf-8")})

    text, caveats = converting.convert(data, kind)
    if kind == "odp":
        return converting.as_slides(converting.slides_in(text), caveats)
    if kind == "ods":
        names = [attribute(sheet, "name") for sheet in each(content, "table")]
        drawn = package.names(r"Pictures/.+|Object [^/]*/content\.xml")
        caveats = converting.pictures(len(drawn)) + converting.hidden_sheets(hidden)
        boxes = (*each(content, "text-box"), *each(content, "custom-shape"))
        text = converting.with_sheet_name(text, names)
        notes = converting.text_boxes(map(_words_in, boxes))
        return Reading.of_text(converting.with_extras(text, notes), caveats)
    styles = package.xml("styles.xml")
    margins = map(_words_in, [*each(styles, "header"), *each(styles, "footer")])
    return Reading.of_text(converting.with_extras(text, [], margins), caveats)


def _take_hidden_sheets(content: Element) -> list[str]:
    styles = {
        attribute(style, "name")
        for style in each(content, "style")
        for properties in each(style, "table-properties")
        if attribute(properties, "display") == "false"
    }
    names = []
    for book in each(content, "spreadsheet"):
        for sheet in book.findall("{*}table"):
            if attribute(sheet, "style-name") in styles:
                names.append(attribute(sheet, "name"))
                book.remove(sheet)
    return names


def _mark_slides(show: Element) -> None:
    """Each mark is a slide of its own, since anydoc puts a slide's title first."""
    for slide in show.findall("{*}page"):
        mark = Element(f"{_DRAW}page")
        mark.append(_frame(converting.SLIDE_MARK))
        show.insert(list(show).index(slide), mark)
    for number in each(show, "page-number"):
        number.text = ""  # it is only "<number>"


def _shift_digits(content: Element) -> None:
    positions = {
        attribute(style, "name"): position
        for style in each(content, "style")
        for properties in each(style, "text-properties")
        if (position := attribute(properties, "text-position"))[:1] not in ("", "0")
    }
    for span in each(content, "span"):
        if shift := positions.get(attribute(span, "style-name")):
            is_raised = not shift.startswith(("sub", "-"))
            span.text = shifted(span.text or "", is_raised=is_raised)


def _spell_out_comments(content: Element) -> None:
    """anydoc drops them or, inside a paragraph, runs them into its words."""
    for parent in content.findall(".//{*}annotation/.."):
        for note in parent.findall("{*}annotation"):
            author = note.findtext("{*}creator")
            said = f"[{converting.comment(_words_in(note), author=author)}]"
            if local_name(parent) == "page":
                parent.append(_frame(said))
            elif local_name(parent).endswith("table-cell"):
                SubElement(parent, f"{_TEXT}p").text = said
            else:
                note.tail = f" {said}{note.tail or ''}"
            note[:] = []


def _frame(text: str) -> Element:
    frame = Element(f"{_DRAW}frame")
    SubElement(SubElement(frame, f"{_DRAW}text-box"), f"{_TEXT}p").text = text
    return frame


def _words_in(element: Element) -> str:
    for blank in element.iter():
        if local_name(blank) in ("s", "tab", "line-break"):
            blank.text = " "
    return " ".join("".join(p.itertext()) for p in each(element, "p")).strip()
