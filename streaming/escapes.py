"""Undoing the second layer of escapes that some gateways put on a model's text."""

import re
from collections.abc import Iterator
from typing import Any

from streaming.deltas import Content, Reasoning, Text

_SIMPLE = {r"\n": "\n", r"\t": "\t", r"\r": "\r", r"\"": '"', r"\\": "\\"}
_ESCAPE = re.compile(r'(\\(?:[ntr"\\]|u[0-9a-fA-F]{4}|(?:u[0-9a-fA-F]{0,3})?\Z))')


class Unescaper:
    """An escape may be cut anywhere. Halves of a surrogate pair are `Cleaner`'s job."""

    def __init__(self) -> None:
        self._dangling = dict.fromkeys((Text, Reasoning), "")

    def feed(self, delta: Content) -> Content:
        kind: Any = type(delta)
        if kind not in self._dangling:
            return delta
        text = self._dangling[kind] + delta.text
        if "\\" not in text:
            return delta
        # Escapes fall at the odd places. Only the last can be unfinished.
        pieces, self._dangling[kind] = _ESCAPE.split(text), ""
        for at in range(1, len(pieces), 2):
            escape = pieces[at]
            if len(escape) == len(r"\u0000"):
                pieces[at] = chr(int(escape[2:], 16))
            elif escape in _SIMPLE:
                pieces[at] = _SIMPLE[escape]
            else:
                pieces[at], self._dangling[kind] = "", escape
        decoded: Content = kind("".join(pieces))
        return decoded

    def flush(self) -> Iterator[Content]:
        yield from (kind(text) for kind, text in self._dangling.items() if text)
