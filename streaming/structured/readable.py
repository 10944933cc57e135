"""A JSON value as people read it: objects as fields, and arrays of them as tables."""

import json
import re
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from streaming import limits
from streaming.markdown.characters import clean
from streaming.markdown.tree import Element, Node, element
from streaming.structured.tables import Table, as_table, as_words

# These hide or reorder text, and what a user approves must be what the tool gets.
_UNSEEN = re.compile("[\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e01ef]")


class Readable:
    """It takes over the rows, items and fields that an earlier one has built."""

    def __init__(self, value: Any, earlier: "Readable | None") -> None:
        self._built: dict[Hashable, Element] = {}
        self._earlier: dict[Hashable, Element] = earlier._built if earlier else {}
        self.root = element("div", self._node(value, 0))
        self._earlier = {}

    def _node(self, value: Any, depth: int) -> Node:
        if depth >= limits.JSON_DEPTH or not isinstance(value, dict | list):
            return shown(as_words(value))
        if isinstance(value, dict):
            pairs = ((("dt", name), ("dd", member)) for name, member in value.items())
            fields = [self._box(*half, depth) for pair in pairs for half in pair]
            return element("dl", *fields) if fields else ""
        if table := as_table(value):
            return self._table(table, depth)
        items = [self._box("li", item, depth) for item in value]
        return element("ul", *items) if items else ""

    def _table(self, table: Table, depth: int) -> Element:
        def row(tag: str, cells: list[Any]) -> Element:
            return element("tr", *(self._box(tag, cell, depth) for cell in cells))

        lines = ([each.get(name, "") for name in table.columns] for each in table.rows)
        rows = [
            self._once(("tr", depth, repr(c)), partial(row, "td", c)) for c in lines
        ]
        head = element("thead", row("th", table.columns))
        grid = element("table", head, element("tbody", *rows))
        return element("div", grid, attrs={"class": "table", "tabindex": "0"})

    def _box(self, tag: str, value: Any, depth: int) -> Element:
        key = tag, depth, repr(value)
        return self._once(key, lambda: element(tag, self._node(value, depth + 1)))

    def _once(self, key: Hashable, build: Callable[[], Element]) -> Element:
        self._built[key] = built = self._earlier.get(key) or build()
        return built


def shown(text: str) -> str:
    # An HTML parser would turn a carriage return into a line feed. To JSON it is blank.
    text = clean(text.replace("\r", " "))
    return _UNSEEN.sub(lambda unseen: json.dumps(unseen[0])[1:-1], text)
