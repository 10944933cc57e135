"""The records of a JSON file of any size, one at a time."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import takewhile
from typing import IO, Any

import ijson

from chatapp import limits
from chatapp.importing.records import Cause, ExportError
from chatapp.importing.values import Head
from streaming.limits import KIB

Opener = Callable[[], IO[bytes]]

_PIECE_CHARS = 64 * KIB
_HEAD_KEYS = {"version", "instructions", "prompts"}
_WRAPPER_KEYS = {*_HEAD_KEYS, "projects", "conversations"}

# Half an emoji stops ijson, and a database refuses a NUL.
_ESCAPE = re.compile(
    r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<bad>ud[89a-f][0-9a-f]{2}|u0000))"
)
_STRING_OR_NAN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(?P<bad>NaN|-?Infinity)')


class JsonFile:
    """An array, one object, lines of objects, or an object with `conversations`.

    Fractions come as Decimals, since in its other mode ijson stops at a long number.
    """

    def __init__(self, open_: Opener) -> None:
        self._open = open_
        self.bytes_read = 0  # by the pass that gives the chats

    def records(self) -> Iterator[Any]:
        """A line that is not JSON gives None. A wrapper gives a Head first."""
        try:
            yield from self._records()
        except UnicodeDecodeError:
            raise ExportError(Cause.NOT_UTF8) from None
        except (ijson.JSONError, ValueError, ArithmeticError):  # or an endless number
            raise ExportError(Cause.DAMAGED) from None

    def _records(self) -> Iterator[Any]:
        with self._open() as file:
            first = first_character(file.read(KIB))
        if first == b"[":
            yield from self._items("item")
        elif first != b"{":
            raise ExportError(Cause.NOT_AN_EXPORT)
        elif self._is_lines():
            yield from self._lines()
        elif "conversations" in (keys := self._keys()):
            yield Head({key: self._value(key) for key in keys & _HEAD_KEYS})
            if "projects" in keys:
                yield from self._projects()
            yield from self._items("conversations.item")
        else:
            yield from self._items("")

    def _items(self, prefix: str) -> Iterator[Any]:
        with closing(_Mended(self._open())) as stream:
            for item in ijson.items(stream, prefix, multiple_values=True):
                stream.since_record, self.bytes_read = 0, stream.position
                yield item

    def _events(self) -> Iterator[tuple[str, str, Any]]:
        with closing(_Mended(self._open())) as stream:
            for event in ijson.parse(stream, multiple_values=True):
                stream.since_record = 0
                yield event

    def _keys(self) -> set[str]:
        """Of the first object. Any damage is left for the pass that gives the chats."""
        keys: set[str] = set()
        with suppress(ijson.JSONError):
            for prefix, event, value in self._events():
                if not prefix and event == "map_key":
                    keys.add(value)
                    if keys >= _WRAPPER_KEYS:
                        break
                elif not prefix and event == "end_map":
                    break
        return keys

    def _value(self, key: str) -> Any:
        return next(ijson.items(self._events(), key))

    def _projects(self) -> Iterator[Any]:
        """It reads no further than their end."""
        end = ("projects", "end_array", None)
        yield from ijson.items(takewhile(end.__ne__, self._events()), "projects.item")

    def _is_lines(self) -> bool:
        """Inside one value, an object can follow only a bracket, a comma or a colon."""
        with _text(self._open()) as lines:
            first = lines.readline(limits.IMPORTED_CHAT_BYTES // 8)
            is_open = not first.endswith("\n") or first.rstrip()[-1:] in "[,:"
            return not is_open and lines.read(KIB).lstrip().startswith("{")

    def _lines(self) -> Iterator[Any]:
        with _text(file := self._open()) as lines:
            while line := lines.readline(limits.IMPORTED_CHAT_BYTES):
                self.bytes_read = file.tell()
                if len(line) == limits.IMPORTED_CHAT_BYTES:
                    raise ExportError(Cause.CHAT_TOO_LARGE)
                try:
                    if line.strip():
                        yield json.loads(_mended(line))
                except (ValueError, RecursionError):
                    yield None


class _Mended:
    """A file with nothing in it that would stop ijson."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._text = file, _text(file)
        self._rest = ""
        self._is_in_string = False
        self.since_record = 0  # in characters

    def close(self) -> None:
        self._text.close()

    @property
    def position(self) -> int:
        return self._file.tell()

    def read(self, size: int) -> bytes:
        if size == 0:  # which is how ijson asks for the type
            return b""
        opening = '"' if self._is_in_string else ""
        piece = opening + self._up_to_a_comma()
        quotes = piece.replace("\\\\", "").replace('\\"', "").count('"')
        self._is_in_string = quotes % 2 == 1
        return _mended(piece).removeprefix(opening).encode()

    def _up_to_a_comma(self) -> str:
        """Nothing that is mended has one inside it."""
        pieces, self._rest = [self._rest], ""
        while piece := self._text.read(_PIECE_CHARS):
            self.since_record += len(piece)
            if self.since_record > limits.IMPORTED_CHAT_BYTES:
                raise ExportError(Cause.CHAT_TOO_LARGE)
            before, comma, after = piece.rpartition(",")
            if comma:
                self._rest = after
                return "".join([*pieces, before, comma])
            pieces.append(piece)
        return "".join(pieces)


def first_character(opening: bytes) -> bytes:
    return opening.lstrip(b"\xef\xbb\xbf \t\r\n")[:1]


def _text(file: IO[bytes]) -> io.TextIOWrapper:
    return io.TextIOWrapper(file, "utf-8-sig")


def _mended(text: str) -> str:
    text = _ESCAPE.sub(lambda it: "\ufffd" if it["bad"] else it[0], text)
    if "NaN" in text or "Infinity" in text:
        return _STRING_OR_NAN.sub(lambda it: "null" if it["bad"] else it[0], text)
    return text
