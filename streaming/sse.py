"""Server-sent events, with no I/O. `static/js/sse.js` is this decoder's twin."""

import codecs
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from streaming.reasons import Reason, StreamError

HEARTBEAT = b":\n\n"

# Only these end a line. U+2028 and its like are text, and do come unescaped.
_LINE_END = re.compile(rb"\r\n|\r|\n")
_USUAL_RECORD = re.compile(rb"(?:event: ([a-z_]++)\n)?data: ([^\n]*+)\n\n")


class Record(NamedTuple):
    event: str
    data: str


def encode(line: str) -> bytes:
    """Frame one line of data, such as compact JSON, as a record."""
    return f"data: {line}\n\n".encode()


class Decoder:
    """Turns bytes, cut anywhere, into records, holding at most `record_bytes`.

    When a record outgrows that, `larger_limit` may allow it more, given its start.
    """

    def __init__(
        self, record_bytes: int, larger_limit: Callable[[str], int] = lambda _: 0
    ) -> None:
        self._limit = self._usual_limit = record_bytes
        self._larger_limit = larger_limit
        self._utf8 = codecs.getincrementaldecoder("utf-8")()
        self._at_start = True
        self._after_cr = False  # a CRLF may be split between two chunks
        self._line: list[str] = []
        self._line_bytes = 0
        self._event = ""
        self._data: list[str] = []
        self._record_bytes = 0

    @property
    def carry(self) -> int:
        """Bytes held for an unfinished record. At the end, any mean a cut stream."""
        return self._record_bytes + self._line_bytes

    def feed(self, chunk: bytes) -> Iterator[Record]:
        """Yield the chunk's records one per demand. Exhaust it before the next feed."""
        if not chunk:
            return
        start = 1 if self._after_cr and chunk.startswith(b"\n") else 0
        self._after_cr = chunk.endswith(b"\r")
        is_usual = len(chunk) <= self._limit and b"\r" not in chunk
        while start < len(chunk):
            if (
                is_usual
                and not self.carry
                and (whole := _USUAL_RECORD.match(chunk, start))
            ):
                start = whole.end()
                yield self._whole_record(whole)
            elif line_end := _LINE_END.search(chunk, start):
                self._hold(chunk[start : line_end.start()], ends_line=True)
                start = line_end.end()
                if record := self._end_line():
                    yield record
            else:
                self._hold(chunk[start:], ends_line=False)
                return

    def _whole_record(self, match: re.Match[bytes]) -> Record:
        """A short cut for nearly every record, which need not go line by line."""
        self._at_start = False
        try:
            return Record((match[1] or b"message").decode(), match[2].decode())
        except UnicodeDecodeError:
            raise StreamError(Reason.INVALID_UTF8) from None

    def _hold(self, piece: bytes, *, ends_line: bool) -> None:
        if (size := self.carry + len(piece)) > self._limit:
            start = "".join([*self._data, *self._line, piece.decode(errors="replace")])
            if size > (larger := self._larger_limit(start)):
                raise StreamError(Reason.OVERSIZED_RECORD)
            self._limit = larger
        try:
            self._line.append(self._utf8.decode(piece, ends_line))
        except UnicodeDecodeError:
            raise StreamError(Reason.INVALID_UTF8) from None
        self._line_bytes += len(piece)

    def _end_line(self) -> Record | None:
        line, size = "".join(self._line), self._line_bytes
        self._line, self._line_bytes = [], 0
        if self._at_start:
            line, self._at_start = line.removeprefix("\ufeff"), False
        if not line:
            return self._end_record()

        field, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if field == "data":
            self._data.append(value)
        elif field == "event":
            self._event = value
        elif field == "error":  # GPUStack's own way to report a failure
            self._event = "error"
            self._data.append(value)
        else:
            return None
        self._record_bytes += size
        return None

    def _end_record(self) -> Record | None:
        event, data = self._event, self._data
        self._event, self._data, self._record_bytes = "", [], 0
        self._limit = self._usual_limit
        return Record(event or "message", "\n".join(data)) if data else None
