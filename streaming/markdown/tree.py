"""An immutable HTML tree that grows at its end in constant time."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any, Final

Attrs = tuple[tuple[str, str], ...]

VOID_TAGS = frozenset({"br", "hr", "input"})


# Fields are Final and not frozen, which would triple the cost of making a node.
@dataclass(slots=True, eq=False, repr=False)
class Link:
    """The last of a row of siblings. Rows with the same start share its links.

    Strings next to each other stay apart, so that adding to a long text does
    not copy it. They are one node in the DOM, and `count` counts DOM nodes.
    """

    before: Final[Link | None]
    node: Final[Node]
    length: Final[int]
    count: Final[int]
    memo: Any = None  # what direction.py has worked out for the row so far


@dataclass(slots=True, eq=False, repr=False)
class Element:
    tag: Final[str]
    attrs: Final[Attrs] = ()
    last: Final[Link | None] = None

    def plus(self, nodes: Iterable[Node]) -> Element:
        """This element with more children."""
        last = self.last
        for node in nodes:
            if not node:
                continue
            if last is None:
                last = Link(None, node, 1, 1)
            else:
                joins = isinstance(node, str) and isinstance(last.node, str)
                last = Link(last, node, last.length + 1, last.count + (not joins))
        return Element(self.tag, self.attrs, last)

    def plus_words(self, text: str) -> Element:
        """This element with more text right after its last character."""
        if self.last is None or isinstance(self.last.node, str):
            return self.plus([text])
        rest = Element(self.tag, self.attrs, self.last.before)
        return rest.plus([self.last.node.plus_words(text)])

    @property
    def size(self) -> int:
        """The number of child nodes in the DOM."""
        return self.last.count if self.last else 0

    def children(self, after: Link | None = None) -> list[Node]:
        """The children that follow `after`, with neighbouring strings joined."""
        nodes: list[Node] = []
        texts: list[str] = []
        link = self.last
        while link is not None and link is not after:
            if isinstance(link.node, str):
                texts.append(link.node)
            else:
                if texts:
                    nodes.append("".join(reversed(texts)))
                    texts = []
                nodes.append(link.node)
            link = link.before
        if texts:
            nodes.append("".join(reversed(texts)))
        return nodes[::-1]


Node = Element | str


def element(tag: str, *children: Node, attrs: dict[str, str] | None = None) -> Element:
    return Element(tag, tuple(attrs.items()) if attrs else ()).plus(children)


def to_html(nodes: Iterable[Node]) -> str:
    """Serialize nodes. The result has yet to pass the sanitizer."""
    return "".join(
        escape(node, quote=False) if isinstance(node, str) else _element_html(node)
        for node in nodes
    )


def start_tag(node: Element) -> str:
    attrs = [f' {name}="{escape(value)}"' for name, value in node.attrs]
    return f"<{node.tag}{''.join(attrs)}>"


def end_tag(node: Element) -> str:
    return "" if node.tag in VOID_TAGS else f"</{node.tag}>"


def _element_html(node: Element) -> str:
    return start_tag(node) + to_html(node.children()) + end_tag(node)
