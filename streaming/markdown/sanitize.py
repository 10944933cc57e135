"""The one allow-list that all HTML passes on its way out.

The sanitizer is asked about each tag with its attributes, and about each formula
whole. It need not see text, which is escaped, or nesting, which is the tree's.
"""

import os
import threading
from collections.abc import Callable
from functools import lru_cache
from html import escape

from streaming import limits

from .tree import Node, end_tag, start_tag, to_html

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
    "a": {"aria-label", "data-note", "data-source", "href", "rel", "target", "title"},
    "button": {"aria-labelledby", "type"},
    "code": {"class"},
    "div": {"class", "data-diagram", "data-language", "data-note", "dir", "tabindex"},
    "input": {"aria-label", "checked", "disabled", "type"},
    "li": {"class", "value"},
    "ol": {"data-part", "dir", "start"},
    "pre": {"tabindex"},
    "span": {"class"},
    "td": {"class", "colspan", "dir"},
    "th": {"class", "dir"},
}

# Outside these ancestors, an HTML parser drops rows and cells.
_IN_TABLE = ("<table>", "</table>")
_IN_ROW = ("<table><tbody><tr>", "</tr></tbody></table>")
_ANCESTORS = {
    "thead": _IN_TABLE,
    "tbody": _IN_TABLE,
    "tr": ("<table><tbody>", "</tbody></table>"),
    "th": _IN_ROW,
    "td": _IN_ROW,
}

_cleaners = threading.local()  # a bleach cleaner mixes up the texts of two threads


def safe_html(nodes: list[Node]) -> str:
    """Serialize nodes, with every text escaped and only the tags that are allowed."""
    return _written(nodes, _chosen_sanitizer())


def sanitize(html: str) -> str:
    """A full pass over any HTML. With bleach, it is quadratic in siblings."""
    return _cleaner(_chosen_sanitizer())(html)


def _chosen_sanitizer() -> str:
    return "nh3" if os.environ.get("CHAT_SANITIZER") == "nh3" else "bleach"


def _written(nodes: list[Node], sanitizer: str) -> str:
    pieces = []
    for node in nodes:
        if isinstance(node, str):
            pieces.append(escape(node, quote=False))
        elif node.tag == "math":  # its tags mean something else outside it
            pieces.append(_cleaned(to_html([node]), node.tag, sanitizer))
        else:
            end = end_tag(node)
            empty = _cleaned(start_tag(node) + end, node.tag, sanitizer)
            content = _written(node.children(), sanitizer)
            if empty and empty.endswith(end):
                pieces += [empty.removesuffix(end), content, end]
            else:  # the tag was refused
                pieces.append(content)
    return "".join(pieces)


def _cleaned(html: str, tag: str, sanitizer: str) -> str:
    """What the sanitizer leaves of one `tag` element."""
    is_short = len(html) <= limits.VERDICT_CHARS
    return (_remembered_verdict if is_short else _verdict)(html, tag, sanitizer)


def _verdict(html: str, tag: str, sanitizer: str) -> str:
    before, after = _ANCESTORS.get(tag, ("", ""))
    cleaned = _cleaner(sanitizer)(before + html + after)
    return cleaned.removeprefix(before).removesuffix(after)


_remembered_verdict = lru_cache(limits.VERDICTS)(_verdict)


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
