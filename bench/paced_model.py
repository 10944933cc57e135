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
AT_ONCE = "Give one whole answer at once."

_TOKEN = re.compile(r"\s*\S{1,4}|\s+")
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


def real_answers(path: Path = ANSWERS) -> list[str]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


class PacedModel:
    """It talks until told to finish. A numbered word now and then times its way."""

    def __init__(self) -> None:
        self._answers = real_answers()
        self._calls = 0
        self.may_speak = asyncio.Event()  # until then it says one word
        self.must_finish = False
        self.tokens = 0
        self.said: dict[str, list[str]] = {}  # by question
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
        (length,) = _LENGTH.findall(await reader.readuntil(b"\r\n\r\n"))
        request = json.loads(await reader.readexactly(int(length)))
        writer.write(_HEAD)
        question = request["messages"][-1]["content"]
        speech = asyncio.create_task(self._answer(question, writer))
        with suppress(ConnectionError, asyncio.CancelledError):
            await reader.read()
        self.hung_up_at.put_nowait(time.monotonic())
        speech.cancel()
        writer.close()

    async def _answer(self, question: str, writer: asyncio.StreamWriter) -> None:
        said = self.said[question] = []
        chance = random.Random(self._calls)  # so that every run has the same texts
        self._calls += 1

        def say(text: str) -> None:
            said.append(text)
            self.tokens += 1
            writer.write(_event(_CHUNK % (json.dumps(text), "null")))

        say(self._mark())
        if question.startswith(SILENT):
            return
        if question.startswith(AT_ONCE):
            for line in ("\n\n" + chance.choice(self._answers)).splitlines(True):
                say(line)
        else:
            await self.may_speak.wait()
            due = time.monotonic() + chance.random()  # real answers are not in step
            for token in self._tokens(chance):
                due += 1 / TOKENS_PER_SECOND
                await asyncio.sleep(due - time.monotonic())
                if self.must_finish:
                    break
                # Before "the", a word changes no markup.
                say(self._mark() + token if token == " the" else token)
        writer.write(_event(_CHUNK % ('""', '"stop"')) + _event("[DONE]"))
        writer.write(b"0\r\n\r\n")

    def _tokens(self, chance: random.Random) -> Iterator[str]:
        while True:
            yield from _TOKEN.findall("\n\n" + chance.choice(self._answers))

    def _mark(self) -> str:
        self.marked_at.append(time.monotonic())
        return f" mark{len(self.marked_at) - 1}x"


def _event(data: str) -> bytes:
    record = f"data: {data}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(record), record)
