"""A page that a model reads: its own words, with no menus or advertisements."""

from typing import NamedTuple

from bs4 import UnicodeDammit

from chatapp.attachments.formats import File, pdf, text
from chatapp.attachments.results import UnreadableError


class WebPage(NamedTuple):
    title: str = ""
    text: str = ""  # blank if there is none that can be read


def read(data: bytes, media_type: str, charset: str) -> WebPage:
    file = File("page", data)
    try:
        if document := pdf.read(file):
            pages = enumerate((page.text for page in document.pages), 1)
            numbered = [f"[Page {n}]\n{words}" for n, words in pages if words.strip()]
            return WebPage(text="\n\n".join(numbered))
        if not (charset or "html" in media_type):  # then it may be no text at all
            return WebPage(text=text.decode(file)[0])
    except UnreadableError:
        return WebPage()
    decoded = UnicodeDammit(
        data, user_encodings=[charset] if charset else [], is_html=True
    )
    source = decoded.unicode_markup or ""
    return _article(source) if "html" in media_type else WebPage(text=source)


def _article(html: str) -> WebPage:
    import trafilatura  # it is slow to load

    words = trafilatura.extract(html, output_format="markdown") or ""
    return WebPage(trafilatura.extract_metadata(html).title or "", words)
