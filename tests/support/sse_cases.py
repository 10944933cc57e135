"""Streams that both decoders must read alike: (bytes, records, reason for the end)."""

LIMIT = 200


def message(data):
    return ["message", data]


CASES = {
    "chinese": ("data: 你好，世界\n\n".encode(), [message("你好，世界")], None),
    "emoji": ("data: 👩‍👩‍👧 🌍\n\n".encode(), [message("👩‍👩‍👧 🌍")], None),
    "crlf": (
        b"data: a\r\ndata: b\r\n\r\ndata: c\r\n\r\n",
        [message("a\nb"), message("c")],
        None,
    ),
    "cr": (b"data: a\r\rdata: b\r\r", [message("a"), message("b")], None),
    "mixed line ends": (
        b"data: a\r\n\ndata: b\n\r",
        [message("a"), message("b")],
        None,
    ),
    "unicode separators are text": (
        "data: a\u2028b\u2029c\x85d\x0be\x0cf\x1cg\n\n".encode(),
        [message("a\u2028b\u2029c\x85d\x0be\x0cf\x1cg")],
        None,
    ),
    "backslash and n": (rb'data: "a\nb\\n"' + b"\n\n", [message(r'"a\nb\\n"')], None),
    "huge number": (b"data: " + b"9" * 150 + b"\n\n", [message("9" * 150)], None),
    "only the first bom is dropped": (
        "\ufeffdata: \ufeffa\n\n\ufeffdata: b\n\n".encode(),
        [message("\ufeffa")],
        None,
    ),
    "event names last one record": (
        b"event: ping\ndata: 1\n\ndata: 2\n\nevent: alone\n\ndata: 3\n\n",
        [["ping", "1"], message("2"), message("3")],
        None,
    ),
    "one space is dropped": (b"data:a\ndata:  b\ndata\n\n", [message("a\n b\n")], None),
    "comments cost nothing": (
        b": keep-alive\n" * 30 + b"id: 1\ndata: a\n\n",
        [message("a")],
        None,
    ),
    "nothing": (b"", [], None),
    "at the limit": (b"data: " + b"x" * 194 + b"\n\n", [message("x" * 194)], None),
    "past the limit": (b"data: " + b"x" * 195 + b"\n\n", [], "oversized_record"),
    "a flood with no separator": (
        b"data: a\n\n" + b"x" * 500,
        [message("a")],
        "oversized_record",
    ),
    "a flood of lines": (b"data: x\n" * 60, [], "oversized_record"),
    "a flood of empty data": (b"data\n" * 60, [], "oversized_record"),
    "invalid utf-8": (
        b"data: a\n\ndata: \xff\n\ndata: b\n\n",
        [message("a")],
        "invalid_utf8",
    ),
    "a character cut by its line's end": (b"data: \xe4\xbd\n\n", [], "invalid_utf8"),
    "an encoded surrogate": (b"data: \xed\xa0\xbd\n\n", [], "invalid_utf8"),
    "eof in a line": (b"data: a\n\ndata: b", [message("a")], "truncated_record"),
    "eof before the blank line": (b"data: a\n", [], "truncated_record"),
    "eof in a character": (b"data: \xe4\xbd", [], "truncated_record"),
}


def cuts(data):
    """Whole, one byte at a time, and in two at every byte."""
    yield [data]
    yield [data[at : at + 1] for at in range(len(data))]
    for at in range(len(data) + 1):
        yield [data[:at], b"", data[at:]]
