"""Each short cut for the usual token gives what the long way does."""

import json
import re
from itertools import product
from unittest.mock import patch

from streaming import sse
from streaming.providers import chat_stream
from streaming.reasons import StreamError
from tests.streaming.test_sse import decode
from tests.support.sse_cases import LIMIT

CHUNKS = [
    *(b"data: a\n\n", b"data: \n\n", b"data:  a\n\n", b"event: b\ndata: a\n\n"),
    *(
        b"data: a\r\n\n",
        b"data: a\rb\n\n",
        b"data: \xff\n\n",
        b"data: \xe5\xad\x97\n\n",
    ),
    *(b"\xef\xbb\xbfdata: a\n\n", b"data: " + b"a" * LIMIT + b"\n\n"),
    *(
        b"data: a\n",
        b"event: b\n",
        b"event\n",
        b"data: a\r",
        b"\r",
        b"\n",
        b":",
        b"\xe5",
    ),
]
DELTAS = [
    *({"content": content} for content in ("a", "", None, 1, [{"text": "a"}])),
    *(
        {"content": "a", name: value}
        for name in ("role", "refusal", "reasoning", "reasoning_content", "tool_calls")
        for value in ("b", None, 0, [{"id": "b"}])
    ),
    *({}, None, "content", ["content"]),
]
EXTRAS = [
    {},
    *({name: value} for name in ("usage", "error", "x_groq") for value in (None, 0)),
    {"usage": {"prompt_tokens": 1}},
    {"error": {"message": "a"}},
    {"x_groq": {"error": "a"}},
    *({"choices": choices} for choices in ([], None, "a", [None], {"delta": 1})),
]


def test_records_that_are_whole_in_a_chunk():
    streams = list(product(CHUNKS, repeat=3))
    streams += [(first + second, third) for first, second, third in streams]
    quick = [decode(chunks) for chunks in streams]
    with patch.object(sse, "_USUAL_RECORD", re.compile(b"(?!)")):
        assert quick == [decode(chunks) for chunks in streams]


def read(chunk):
    record = sse.Record("message", json.dumps(chunk))
    try:
        return list(chat_stream.ChatCompletions().read(record))
    except StreamError as error:
        return error.reason


def test_a_record_that_is_only_text():
    chunks = [
        {"choices": [{"delta": delta, "finish_reason": word}], **extra}
        for delta, word, extra in product(DELTAS, [None, "", "stop", 0], EXTRAS)
    ]
    quick = [read(chunk) for chunk in chunks]
    with patch.object(chat_stream, "_only_text", lambda _: ""):
        assert quick == [read(chunk) for chunk in chunks]
