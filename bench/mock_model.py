"""A model server on bare sockets. It shares the server's machine, so it is cheap."""

import asyncio
import json
import re
import time
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from functools import lru_cache

TOKENS_PER_SECOND = 50

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_HEAD = (
    b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
    b"Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
)
# The fields that real servers repeat with every token.
_CHUNK = (
    '{"id":"chatcmpl-0123456789abcdefghijklmnopqrs","object":"chat.completion.chunk",'
    '"created":1700000000,"model":"paced",'
    '"choices":[{"index":0,"delta":{"content":%s},"finish_reason":%s}]}'
)


class Call:
    """One request to the model. Each token is an HTTP chunk and a write of its own."""

    def __init__(self, question: str, transport: asyncio.WriteTransport) -> None:
        self.question = question
        self.said: list[str] = []
        self._transport = transport

    @property
    def is_closed(self) -> bool:
        return self._transport.is_closing()

    def say(self, token: str) -> None:
        self.said.append(token)
        self._write(_token_event(token))

    def finish(self) -> None:
        self._write(_event(_CHUNK % ('""', '"stop"')) + _event("[DONE]") + b"0\r\n\r\n")

    def _write(self, data: bytes) -> None:
        if not self.is_closed:
            self._transport.write(data)


class MockModel(ABC):
    def __init__(self) -> None:
        self.hung_up_at: asyncio.Queue[float] = asyncio.Queue()

    @abstractmethod
    def answer(self, call: Call) -> None:
        """Called once the response's headers have gone."""

    async def start(self) -> str:
        self._server = await asyncio.start_server(
            self._serve, "127.0.0.1", 0, backlog=2048
        )
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/v1"

    async def _serve(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        gone = (ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError)
        with closing(writer), suppress(*gone):
            head = await reader.readuntil(b"\r\n\r\n")
            if head.startswith(b"GET"):  # its model is named, so it needs no list
                writer.write(b"HTTP/1.1 404 X\r\nContent-Length: 0\r\n\r\n")
                return
            (length,) = _LENGTH.findall(head)
            request = json.loads(await reader.readexactly(int(length)))
            writer.write(_HEAD)
            self.answer(Call(request["messages"][-1]["content"], writer.transport))
            await reader.read()
        self.hung_up_at.put_nowait(time.monotonic())


@lru_cache(maxsize=50_000)
def _token_event(token: str) -> bytes:
    return _event(_CHUNK % (json.dumps(token), "null"))


def _event(data: str) -> bytes:
    record = f"data: {data}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(record), record)
