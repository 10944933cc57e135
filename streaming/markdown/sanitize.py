"""The one allow-list that all HTML passes on its way out."""

import os
import re
import threading
from collections.abc import Callable
from functools import lru_cache

from streaming import limits

from .tree import Element, Node, element, to_html

PROTOCOLS = {"http", "https", "mailto"}

_TEXT_BLOCKS = ["p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "blockquote", "summary"]
_BARE = [
    "br",
    "code",
    "dd",
    "details",
    "dl",
    "dt",
    "em",
    "hr",
    "kbd",
    "s",
    "strong",
    "sub",
    "sup",
    "table",
    "tbody",
    "thead",
    "tr",
]
MATH_TAGS = {
    *("math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover"),
    *("mpadded", "mphantom", "mprescripts", "mroot", "mrow", "mspace", "msqrt"),
    *("mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr"),
    *("munder", "munderover"),
}
MATH_ATTRIBUTES = {
    *("accent", "accentunder", "class", "columnspan", "depth", "display"),
    *("displaystyle", "form", "height", "largeop", "linethickness", "lspace"),
    *("mathvariant", "maxsize", "minsize", "movablelimits", "notation", "rspace"),
    *("scriptlevel", "stretchy", "symmetric", "voffset", "width"),
}
ALLOWED: dict[str, set[str]] = {
    **{tag: set() for tag in _BARE},
    **{tag: {"class", "dir"} for tag in _TEXT_BLOCKS},
    **dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES),
    "a": {"data-note", "href", "rel", "target", "title"},
    "button": {"aria-labelledby", "type"},
    "code": {"class"},
    "div": {"class", "data-language", "data-note", "dir", "tabindex"},
    "input": {"aria-label", "checked", "disabled", "type"},
    "li": {"class"},
    "ol": {"dir", "start"},
    "pre": {"tabindex"},
    "span": {"class"},
    "td": {"class", "colspan", "dir"},
    "th": {"class", "dir"},
}

# Outside these ancestors, an HTML parser drops rows and cells.
_ANCESTORS = {
    "table": ("<table>", "</table>"),
    "thead": ("<table><thead>", "</thead></table>"),
    "tbody": ("<table><tbody>", "</tbody></table>"),
    "tr": ("<table><tbody><tr>", "</tr></tbody></table>"),
}

PLAIN = element("p", attrs={"class": "plain", "dir": "auto"})  # holds text alone

# HTML so regular that no parser could take its text for markup, or the reverse.
_REGULAR = re.compile(
    r"""(?: [^<>&\x00-\x08\x0b-\x1f]++ | &(?:amp|lt|gt);
          | </?[a-z][a-z0-9]*+ (?:[ ][a-z-]++="[^"<>]*+")*+ > )*+""",
    re.VERBOSE,
)
_WORDS = re.compile(r"(?<![^>])[ \t\n]*+[^<]+")  # a text that is not just blanks

_cleaners = threading.local()  # a bleach cleaner mixes up the texts of two threads


def safe_html(nodes: list[Node], parent: str = "div") -> str:
    """Serialize and clean, node by node, since small shapes come again more often."""
    return "".join(_safe_node(node, parent) for node in nodes)


def _safe_node(node: Node, parent: str) -> str:
    html = to_html([node])
    # Escaping suffices for plain text, which may be huge.
    is_plain = isinstance(node, Element) and node.attrs is PLAIN.attrs
    return html if is_plain else sanitize(html, parent)


def sanitize(html: str, parent: str = "div") -> str:
    """Clean HTML that is meant to go inside a `parent` element."""
    if "<" not in html:
        return html
    before, after = _ANCESTORS.get(parent, ("", ""))
    whole = before + html + after
    name = "nh3" if os.environ.get("CHAT_SANITIZER") == "nh3" else "bleach"
    if (shape := _shape(whole)) and _passes_unchanged(shape, name):
        return html
    return _cleaner(name)(whole).removeprefix(before).removesuffix(after)


def _shape(html: str) -> str | None:
    """The same tags and attributes, with an `x` for each escaped text."""
    if not _REGULAR.fullmatch(html):
        return None
    shape = _WORDS.sub("x", html)
    return shape if len(shape) <= limits.SHAPE_CHARS else None


@lru_cache(limits.SHAPES)  # patches bring the same markup again, with other words
def _passes_unchanged(shape: str, name: str) -> bool:
    return _cleaner(name)(shape) == shape


def _cleaner(name: str) -> Callable[[str], str]:
    cleaners: dict[str, Callable[[str], str]] = vars(_cleaners)
    if name not in cleaners:
        cleaners[name] = _nh3() if name == "nh3" else _bleach()
    return cleaners[name]


def _bleach() -> Callable[[str], str]:
    import bleach

    attributes = {tag: list(names) for tag, names in ALLOWED.items()}
    return bleach.Cleaner(set(ALLOWED), attributes, PROTOCOLS, strip=True).clean


def _nh3() -> Callable[[str], str]:
    import nh3

    return nh3.Cleaner(
        tags=set(ALLOWED),
        attributes={"*": set(), **ALLOWED},
        url_schemes=PROTOCOLS,
        link_rel=None,
    ).clean
