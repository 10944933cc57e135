"""An answer's sources as a list: under it on the page, and in markdown."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from streaming.deltas import Source
from streaming.mark_places import given_places
from streaming.markdown.characters import clean
from streaming.markdown.inline import LINK_ATTRIBUTES
from streaming.markdown.marks import link_address
from streaming.markdown.tree import Element, Node, element

# Code and formulas. It errs towards more: a mark is not worth spoiling them for.
_VERBATIM = re.compile(
    r"(`+|~~~+|\$\$).*?(?:\1|\Z)|\\[\[(].*?(?:\\[\])]|\Z)|\$[^\s\d$][^$\n]*\$",
    re.DOTALL,
)
_SIGNS = re.compile(r"[\\`*_<>$~&|]")


def site_of(source: Source) -> str:
    """Blank for what is no http or https address."""
    try:
        url = urlsplit(source.url)
    except ValueError:
        return ""
    is_web = url.scheme in ("http", "https") and source.url.isprintable()
    return (url.hostname or "").removeprefix("www.") if is_web else ""


def is_link(source: Source) -> bool:
    return bool(site_of(source))


def listed(sources: Iterable[Source]) -> list[Source]:
    """Each once and by its number, with the first title that it was given."""
    entries: dict[tuple[int, str], Source] = {}
    for source in sources:
        known = entries.get((source.number, source.url))
        if not (known and known.title):
            entries[source.number, source.url] = replace(source, at=None)
    return sorted(entries.values(), key=lambda source: source.number)


def as_tree(sources: Iterable[Source]) -> Element:
    items = [*map(_item, listed(sources))]
    whole = [element("ol", *items, attrs={"data-part": "sources"})] if items else []
    return element("div", *whole)


def as_markdown(sources: Iterable[Source]) -> str:
    return "\n".join(f"- [{s.number}] {_entry(s)}" for s in listed(sources))


def with_numbers(text: str, start: int, sources: Sequence[Source]) -> str:
    """A stretch of an answer's text, with `[1]` at each place that was given."""
    own = [
        replace(source, at=source.at - start)
        for source in sources
        if source.at is not None and start < source.at <= start + len(text)
    ]
    verbatim = [match.span() for match in _VERBATIM.finditer(text)] if own else []
    pieces, done = [], 0
    for place in given_places(text, own):
        if not any(opened < place.start < closed for opened, closed in verbatim):
            pieces += [text[done : place.start], *(f"[{n}]" for n in place.sources)]
            done = place.start
    return "".join([*pieces, text[done:]])


def _item(source: Source) -> Element:
    name = clean(source.title or source.url)
    entry: list[Node] = [element("span", name)]
    if site := site_of(source):
        link = {"href": source.url, "title": name, **LINK_ATTRIBUTES}
        where = element("span", site, attrs={"class": "site"})
        entry = [element("a", *entry, " ", where, attrs=link)]
    return element("li", *entry, attrs={"value": str(source.number)})


def _entry(source: Source) -> str:
    name = _SIGNS.sub(r"\\\g<0>", source.title or site_of(source) or source.url)
    name = name.replace("[", "(").replace("]", ")")  # escaped, they would mean math
    return f"[{name}]({link_address(source.url)})" if is_link(source) else name
