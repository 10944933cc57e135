"""HTTP on bare sockets. Clients share the server's machine, so they must be cheap."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

from bench.paced_model import MARK, PacedModel
from streaming import limits


@asynccontextmanager
async def request(
    port: int, line: str, headers: dict[str, str], body: str = ""
) -> AsyncIterator[tuple[int, asyncio.StreamReader]]:
    """Gives the status, and the rest of the response."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=limits.MIB)
    usual = {"Host": "localhost", "Connection": "close", "Content-Length": len(body)}
    head = "".join(f"{name}: {value}\r\n" for name, value in (usual | headers).items())
    with closing(writer):
        writer.write(f"{line} HTTP/1.1\r\n{head}\r\n{body}".encode())
        yield int((await reader.readuntil(b"\r\n\r\n")).split()[1]), reader


class Audience:
    """The readers of all answers, and how long the model's words took to reach them."""

    def __init__(self, model: PacedModel) -> None:
        self._model = model
        self.lags: list[float] = []
        self.frames = 0

    async def records(self, response: asyncio.StreamReader) -> AsyncIterator[bytes]:
        seen: set[bytes] = set()  # restyled text is sent again
        with suppress(asyncio.IncompleteReadError):
            while True:
                # A record is one HTTP chunk, so chunk sizes come only before "data".
                record = (await response.readuntil(b"\n\n")).partition(b"data: ")[2]
                for mark in set(MARK.findall(record)) - seen:
                    seen.add(mark)
                    said_at = self._model.marked_at[int(mark)]
                    self.lags.append(time.monotonic() - said_at)
                if record:
                    self.frames += 1
                    yield record

    async def follow(self, response: asyncio.StreamReader) -> bool:
        """Whether the envelopes led, with no gap, to a complete answer."""
        cursor, status = 0, None
        async for record in self.records(response):
            envelope = json.loads(record)
            if envelope["after"] != cursor:
                return False
            cursor, status = envelope["sequence"], envelope["payload"].get("status")
        return status == "complete"
