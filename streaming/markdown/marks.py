"""The marks of sources: the markdown that we write for them, and how it is read."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from .tree import Element, Node

_ANCHOR = "\ufff9"  # Unicode's own start of an annotation
_NUMBER = re.compile(rf"{_ANCHOR}(\d+)")
_MARKS = re.compile(r"<sup>(?=&#|\[\ufff9)(.*?)</sup>")
_LINK = re.compile(r"\[\ufff9\d+\]\([^)]*\)|\[(\d+)\]\([^)]*\)")
_ENTITY = re.compile(r"&#(\d+);")


class Target(NamedTuple):
    url: str
    title: str


def added(targets: Mapping[int, Target]) -> str:
    """Their numbers become attributes, since the answer's text does not hold them."""
    links = (_link(f"{_ANCHOR}{number}", it) for number, it in targets.items())
    return f"<sup>{''.join(links)}</sup>"


def linked(cited: str, targets: Mapping[int, Target]) -> str:
    """Numbers in brackets, with every character kept."""

    def piece(match: re.Match[str]) -> str:
        if not match[1]:
            return _escaped(match[0])
        target = targets.get(int(match[1]))
        return _link(match[1], target) if target else match[1]

    return "<sup>" + re.sub(r"(\d+)|\D", piece, cited) + "</sup>"


def unmarked(source: str) -> str:
    """For what has turned out to be code or a formula only after its mark was set."""

    def as_written(mark: re.Match[str]) -> str:
        bare = _LINK.sub(lambda link: link[1] or "", mark[1])
        return _ENTITY.sub(lambda entity: chr(int(entity[1]) % 0x110000), bare)

    return _MARKS.sub(lambda m: as_written(m) if _LINK.search(m[1]) else m[0], source)


def added_number(label: list[Node]) -> str | None:
    match = len(label) == 1 and _NUMBER.fullmatch(str(label[0]))
    return match[1] if match else None


def ends_in_mark(tree: Element) -> bool:
    link = tree.last
    while link and _is_blank(link.node):
        link = link.before
    if link is None or isinstance(link.node, str):
        return False
    return link.node.tag == "sup" or ends_in_mark(link.node)


def link_address(url: str) -> str:
    """With nothing that markdown gives a meaning to."""
    return quote(url, safe=":/?#@!&=+,;%'")


def _is_blank(node: Node) -> bool:
    return not node.strip() if isinstance(node, str) else node.last is None


def _link(label: str, target: Target) -> str:
    return f'[{label}]({link_address(target.url)} "{_escaped(target.title)}")'


def _escaped(text: str) -> str:
    return re.sub(r"[^\w ]|_", lambda sign: f"&#{ord(sign[0])};", text)
