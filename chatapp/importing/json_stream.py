"""The records of a JSON file of any size, one at a time."""

import io
import json
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

import ijson

from chatapp import limits
from chatapp.importing.records import Cause, ExportError
from chatapp.importing.values import Json
from streaming.limits import KIB

Opener = Callable[[], IO[bytes]]

_PIECE_CHARS = 256 * KIB
# What ijson stops at, or a database refuses: half an emoji, a NUL, and NaN.
_UNREADABLE = re.compile(
    r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<character>ud[89a-f]..|u0000))"
    r'|(?<!\\)": ?(?P<number>NaN|-?Infinity)(?=[,}\s])'
)


class JsonFile:
    """An array, one object, lines of objects, or an object with `conversations`."""

    def __init__(self, open_: Opener) -> None:
        self._open = open_
        self.bytes_read = 0  # by the pass that gives the chats

    def records(self) -> Iterator[Any]:
        """A line that is not JSON gives None. A wrapper comes first, with no lists."""
        try:
            yield from self._records()
        except ijson.JSONError:
            raise ExportError(Cause.DAMAGED) from None

    def _records(self) -> Iterator[Any]:
        with _Mended(self._open()) as stream:
            first = stream.first_character()
        if first == "[":
            yield from self._items("item")
        elif first != "{":
            raise ExportError(Cause.NOT_AN_EXPORT)
        elif self._is_lines():
            yield from self._lines()
        elif "conversations" in (keys := self._keys()):
            yield self._head(keys)
            if "projects" in keys:
                yield from self._items("projects.item")
            yield from self._items("conversations.item")
        else:
            yield from self._items("")

    def _items(self, prefix: str) -> Iterator[Any]:
        with _Mended(self._open()) as stream:
            for item in ijson.items(
                stream, prefix, use_float=True, multiple_values=True
            ):
                stream.since_record, self.bytes_read = 0, stream.position
                yield item

    def _keys(self) -> set[str]:
        """Of the first object, as far as they are needed to know a wrapper."""
        keys: set[str] = set()
        with _Mended(self._open()) as stream:
            for prefix, event, value in ijson.parse(stream, multiple_values=True):
                stream.since_record = 0
                if not prefix and event == "map_key":
                    keys.add(value)
                if "conversations" in keys or (not prefix and event == "end_map"):
                    break
        return keys

    def _head(self, keys: set[str]) -> Json:
        names = keys & {"version", "instructions", "prompts"}
        return {name: next(self._items(name)) for name in names} | {"conversations": []}

    def _is_lines(self) -> bool:
        with _text(self._open()) as lines:
            first = lines.readline(limits.IMPORTED_CHAT_BYTES // 8).rstrip()
            return first.endswith("}") and bool(lines.read(KIB).strip())

    def _lines(self) -> Iterator[Any]:
        with _text(file := self._open()) as lines:
            while line := lines.readline(limits.IMPORTED_CHAT_BYTES):
                self.bytes_read = file.tell()
                try:
                    if line.strip():
                        yield json.loads(_mended(line))
                except (ValueError, RecursionError):
                    yield None


class _Mended:
    """A file as ijson can read it: in UTF-8, and with nothing that would stop it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._text = file, _text(file)
        self._rest = ""
        self.since_record = 0  # in characters

    def __enter__(self) -> "_Mended":
        return self

    def __exit__(self, *_: object) -> None:
        self._text.close()

    @property
    def position(self) -> int:
        return self._file.tell()

    def first_character(self) -> str:
        return self._text.read(KIB).lstrip()[:1]

    def read(self, size: int) -> bytes:
        """Up to a comma, since nothing that is mended has one inside it."""
        if size == 0:  # which is how ijson asks for the type
            return b""
        pieces, self._rest = [self._rest], ""
        while piece := self._text.read(_PIECE_CHARS):
            self.since_record += len(piece)
            if self.since_record > limits.IMPORTED_CHAT_BYTES:
                raise ExportError(Cause.CHAT_TOO_LARGE)
            before, comma, after = piece.rpartition(",")
            if comma:
                pieces, self._rest = [*pieces, before, comma], after
                break
            pieces.append(piece)
        return _mended("".join(pieces)).encode()


def _text(file: IO[bytes]) -> io.TextIOWrapper:
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors="replace")


def _mended(text: str) -> str:
    def mend(match: re.Match[str]) -> str:
        return (
            "\ufffd"
            if match["character"]
            else '":null'
            if match["number"]
            else match[0]
        )

    return _UNREADABLE.sub(mend, text)
