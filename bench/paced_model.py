"""A mock model that recites real answers at a steady pace, and notes the times."""

import asyncio
import json
import random
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

ANSWERS = Path(__file__).parents[2] / "shared" / "data" / "answers" / "answers.jsonl"
TOKENS_PER_SECOND = 50
MARK = re.compile(rb"mark(\d+)x")
SILENT = "Say one word, and then nothing."

_TOKEN = re.compile(r"\s*\S{1,4}|\s+")
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


def real_answers() -> list[str]:
    with ANSWERS.open() as lines:
        return [json.loads(line)["text"] for line in lines]


class PacedModel:
    """It never finishes. Now and then it adds a numbered word, to time its way."""

    def __init__(self) -> None:
        self._answers = real_answers()
        self._random = random.Random(1)
        self.may_speak = asyncio.Event()  # until then it says one word
        self.marked_at: list[float] = []
        self.hung_up_at: asyncio.Queue[float] = asyncio.Queue()

    async def start(self) -> str:
        self._server = await asyncio.start_server(
            self._serve, "127.0.0.1", 0, backlog=2048
        )
        return f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/v1"

    async def _serve(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        request = await reader.readuntil(b'"stream":')
        writer.write(_HEAD + _event(self._mark()))
        speech = asyncio.create_task(self._recite(writer))
        if SILENT.encode() in request:
            speech.cancel()
        with suppress(ConnectionError, asyncio.CancelledError):
            await reader.read()
        self.hung_up_at.put_nowait(time.monotonic())
        speech.cancel()
        writer.close()

    async def _recite(self, writer: asyncio.StreamWriter) -> None:
        await self.may_speak.wait()
        started = time.monotonic()
        for number, token in enumerate(self._tokens(), 1):
            await asyncio.sleep(started + number / TOKENS_PER_SECOND - time.monotonic())
            # Before "the", a word changes no markup.
            writer.write(_event(self._mark() + token if token == " the" else token))

    def _tokens(self) -> Iterator[str]:
        while True:
            yield from _TOKEN.findall("\n\n" + self._random.choice(self._answers))

    def _mark(self) -> str:
        self.marked_at.append(time.monotonic())
        return f" mark{len(self.marked_at) - 1}x"


def _event(text: str) -> bytes:
    chunk = {"choices": [{"delta": {"content": text}}]}
    return f"data: {json.dumps(chunk)}\n\n".encode()
