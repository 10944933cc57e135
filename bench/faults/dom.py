"""Just enough of a browser's DOM to load a page and apply patches to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any

_VOID = {"br", "hr", "img", "input", "link", "meta", "wbr"}


@dataclass(eq=False)
class Text:
    text: str


@dataclass(eq=False)
class Element:
    attrs: dict[str, str] = field(default_factory=dict)
    children: list[Element | Text] = field(default_factory=list)
    tag: str = ""

    @property
    def text(self) -> str:
        """Spaces keep paragraphs apart. A span may end inside a word of code."""
        inside = "".join(child.text for child in self.children)
        return inside if self.tag == "span" else f" {inside} "

    def find(self, attribute: str, value: str) -> Iterator[Element]:
        for child in self.children:
            if isinstance(child, Element):
                if child.attrs.get(attribute) == value:
                    yield child
                yield from child.find(attribute, value)

    def patch(self, ops: list[list[Any]]) -> None:
        """Raises ValueError on a misfit. Paths mean the tree before the patch."""
        targets = [self._at(path) for path, *_ in ops]
        before = {n: n.children.copy() for n in targets if isinstance(n, Element)}
        for node, (_, *edit) in zip(targets, ops, strict=True):
            match node, edit:
                case Text(), [int(drop), str(text)]:
                    node.text = _without_last(node.text, drop) + text
                case Element(), [int(index), int(count), str(html)]:
                    node._splice(before[node], index, count, parse(html).children)
                case _:
                    raise ValueError("the edit does not suit its node")

    def _at(self, path: list[int]) -> Element | Text:
        node: Element | Text = self
        for index in path:
            if not (isinstance(node, Element) and 0 <= index < len(node.children)):
                raise ValueError(f"there is no node at {path}")
            node = node.children[index]
        return node

    def _splice(
        self, old: list[Element | Text], at: int, count: int, new: list[Element | Text]
    ) -> None:
        if at + count > len(old):
            raise ValueError("the splice runs past the last child")
        removed, following = old[at : at + count], old[at + count :]
        kept = [child for child in self.children if child not in removed]
        place = kept.index(following[0]) if following else len(kept)
        self.children = kept[:place] + new + kept[place:]


def parse(html: str) -> Element:
    parser = _Parser()
    parser.feed(html)
    parser.close()
    return parser.open[0]


def _without_last(text: str, utf16_units: int) -> str:
    encoded = text.encode("utf-16-le")
    if 2 * utf16_units > len(encoded):
        raise ValueError("the edit drops more text than there is")
    return encoded[: len(encoded) - 2 * utf16_units].decode("utf-16-le")


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element()]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = Element({name: value or "" for name, value in attrs}, tag=tag)
        self.open[-1].children.append(element)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if tag not in _VOID:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(Text(data))
