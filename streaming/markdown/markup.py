"""The elements that blocks become. They hold no words of ours, in any language."""

from collections.abc import Iterator

from .blocks import Block
from .direction import directed
from .tree import Element, Node, element

# The page has an element with each label, and a rule that shows it on the button.
_COPY, _DOWNLOAD, _CSV = (
    element("button", attrs={"type": "button", "aria-labelledby": label})
    for label in ("copy-code", "save-code", "save-csv")
)


def shell(block: Block) -> Element:
    """The element for a block, before its content."""
    token = block.token
    attrs = {}
    match block.kind:
        case "hr":
            return Element("hr")
        case "table":
            return element("div", attrs={"class": "table", "tabindex": "0"})
        case "footnote_reference":
            note = {
                "class": "footnote",
                "data-note": token.meta["label"],
                "tabindex": "-1",
            }
            return element("div", attrs=note)
        case "source":
            return element("p", token.meta["label"], attrs={"class": "source"})
        case "ordered_list" if "start" in token.attrs:
            attrs["start"] = str(token.attrs["start"])
        case "list_item" if "checked" in token.meta:
            attrs["class"] = "task"
        case "paragraph" if "checked" in token.meta:
            return element("p", _checkbox(token.meta["checked"]))
    return element(token.tag, attrs=attrs)


def _checkbox(checked: bool) -> Element:
    attrs = {"type": "checkbox", "disabled": "", "aria-label": "✓"}
    return element("input", attrs=attrs | {"checked": ""} if checked else attrs)


def code_block(code: Element, language: str, *, is_closed: bool) -> Element:
    attrs = {"class": "code", "data-language": language}
    if is_closed and language.lower() == "mermaid":
        attrs["data-diagram"] = ""  # the page asks for its picture
    pre = element("pre", code, attrs={"tabindex": "0"})
    return element("div", _DOWNLOAD, _COPY, pre, attrs=attrs)


def table_block(head: Element, body: Element, wrapper: Element) -> Element:
    sections = [element("thead", head), body] if body.size else [element("thead", head)]
    return wrapper.plus([_COPY, _CSV, element("table", *sections)])


def header_row(
    cells: list[list[Node]], columns: list[str], may_hold_rtl: bool
) -> Element:
    return Element("tr").plus(_cells("th", cells, columns, may_hold_rtl))


def body_row(
    cells: list[list[Node]], columns: list[str], may_hold_rtl: bool, *, pad: bool
) -> Element:
    row = Element("tr").plus(_cells("td", cells, columns, may_hold_rtl))
    missing = len(columns) - len(cells)
    if not (pad and missing):
        return row
    # One cell for the whole gap, so that a sparse table stays as small as its source.
    return row.plus(
        [element("td", attrs={"colspan": str(missing)} if missing > 1 else {})]
    )


def _cells(
    tag: str, cells: list[list[Node]], columns: list[str], may_hold_rtl: bool
) -> Iterator[Node]:
    for nodes, alignment in zip(cells, columns, strict=False):
        yield "\n"
        cell = element(tag, *nodes, attrs={"class": alignment} if alignment else {})
        yield directed(cell, outer=False, growing=True) if may_hold_rtl else cell
