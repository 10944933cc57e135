"""HTML. A short page is source code, and a long one is read for its words."""

import re

from chatapp import limits
from chatapp.attachments.formats import File, text
from chatapp.attachments.results import Caveat, Gap, Reading

_SUFFIXES = (".htm", ".html", ".xhtml")
_DISGUISES = (".doc", ".xls")  # many a web application's "Export to Excel"


def read(file: File) -> Reading | None:
    if file.suffix not in _SUFFIXES + _DISGUISES:
        return None
    source, caveats = text.decode(file)
    if file.suffix in _SUFFIXES and len(source) > limits.HTML_SOURCE_CHARS:
        return Reading.of_text(as_markdown(source), [*caveats, Caveat(Gap.MARKUP)])
    if file.suffix in _DISGUISES and re.search(r"<(html|table)\b", source[:5000]):
        source = as_markdown(source)
    return Reading.of_text(source, caveats)


def as_markdown(source: str) -> str:
    from bs4 import BeautifulSoup  # both are slow to load
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(source, "html.parser")
    for cell in reversed(soup.select("td > td, td > th, th > th, th > td")):
        if cell.parent:  # which was left unclosed
            cell.parent.insert_after(cell)
    for row in soup.select("td > tr, th > tr"):
        if outer := row.find_parent("tr"):
            outer.insert_after(row)
    for table in soup.select("table:has(table)"):  # it only lays the page out
        for part in table.find_all(["tbody", "tr", "td", "th"]):
            if part.find_parent("table") is table:
                part.name = "div"
        table.name = "div"
    converter = MarkdownConverter(
        strip=["img"],
        heading_style="atx",
        escape_asterisks=False,
        escape_underscores=False,
    )
    return converter.convert_soup(soup).strip()
