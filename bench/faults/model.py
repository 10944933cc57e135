"""A model that never says the same word twice, on a socket that can fail anywhere."""

import array
import fcntl
import itertools
import json
import random
import select
import socket
import struct
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bench.faults import script
from bench.faults.evidence import Call, Evidence
from bench.faults.traps import Trap, Traps

# The answer to such a question ends only when the server hangs up.
ENDLESS = "go on for ever"
WITH_A_TOOL = "work it out"

_FLOOD_WORDS, _FLOOD_PADDING = 1200, "z" * 250  # past the 256 KiB that may be unsaved
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n%b\r\n\r\n"


class Model(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, seed: int, evidence: Evidence) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.traps = Traps()
        self.speaking: set[Speech] = set()
        self._seed = seed
        self._evidence = evidence
        self._serials = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def answer(
        self, line: socket.socket, question: str, process: str, *, makes_call: bool
    ) -> None:
        call = Call(next(self._serials), question, process)
        self._evidence.calls.append(call)
        seed = f"{self._seed} call {call.serial}"
        speech = Speech(call, line, seed, makes_call=makes_call)
        with suppress(ConnectionError), self.traps.take() as trap:
            self.speaking.add(speech)
            try:
                speech.deliver(trap)
            finally:
                self.speaking.remove(speech)
        with suppress(OSError):  # after a reset there is no socket to wait on
            line.recv(1)
        call.closed.set()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class Speech:
    def __init__(
        self, call: Call, line: socket.socket, seed: str, *, makes_call: bool
    ) -> None:
        self.call = call
        self.flood = threading.Event()  # set it to make the model pour out text
        self.flooded = False
        self._line = line
        self._seed = seed
        self._makes_call = makes_call
        self._rng = rng = random.Random(seed)
        self._length = rng.randint(5, 40)
        # Without chunks, HTTP cannot tell a cut from the end.
        self._chunked = rng.random() < 0.5

    def deliver(self, trap: Trap | None) -> None:
        size = sum(map(len, self._pieces(range(self._length))))
        fault_at = int(trap.position * size) if trap else 0
        for piece in self._pieces(self._numbers()):
            if trap and (room := fault_at - len(self.call.wire)) < len(piece):
                room = 0 if trap.between_records else room
                self._write(piece[:room])
                if not self._survives(trap):
                    return
                piece, trap = piece[room:], None
            self._write(piece)
        if not self._chunked:
            self._end_body()

    def _numbers(self) -> Iterator[int]:
        numbers = itertools.count()
        for number in numbers:
            endless = ENDLESS in self.call.question or self.flood.is_set()
            if number >= self._length and not endless:
                return
            self._pause(self._rng.choice([0, 0.02, 0.05, 0.15]))
            self.call.said_at.append(time.time())
            yield number
            if self.flood.is_set() and not self.flooded:
                self.call.said_at += [time.time()] * _FLOOD_WORDS
                yield from itertools.islice(numbers, _FLOOD_WORDS)
                self.flooded = True

    def _pieces(self, numbers: Iterator[int] | range) -> Iterator[bytes]:
        framing = (
            b"Transfer-Encoding: chunked" if self._chunked else b"Connection: close"
        )
        yield _HEAD % framing
        for delta in self._deltas(numbers):
            yield self._choice(delta=delta)
        ending = "tool_calls" if self._makes_call else "stop"
        yield self._choice(delta={}, finish_reason=ending)
        yield self._record("[DONE]")
        if self._chunked:
            yield b"0\r\n\r\n"

    def _deltas(self, numbers: Iterator[int] | range) -> Iterator[script.Delta]:
        rng, serial, chars = random.Random(self._seed), self.call.serial, 0
        for number, (before, after) in zip(numbers, script.markup(rng), strict=False):
            is_flooding = self.flood.is_set() and not self.flooded
            word = script.word(serial, number) + _FLOOD_PADDING * is_flooding
            chars += len(before + word + after)
            yield {"content": before + word + after}
            if rng.random() < 0.05 and not is_flooding:
                yield script.source(serial, number, chars - len(after))
        if self._makes_call:
            yield from script.tool_call(serial)

    def _choice(self, **choice: object) -> bytes:
        return self._record(json.dumps({"choices": [choice]}, ensure_ascii=False))

    def _record(self, data: str) -> bytes:
        record = f"data: {data}\n\n".encode()
        return b"%x\r\n%b\r\n" % (len(record), record) if self._chunked else record

    def _survives(self, trap: Trap) -> bool:
        self.call.was_stalled = bool(trap.stall_seconds)
        self.call.fell_silent = trap.then == "wait"
        self.call.was_cut = trap.then in ("close", "reset")
        trap.sprung.set()
        self._pause(trap.stall_seconds)
        if trap.then == "close":
            self._end_body()
        elif trap.then == "reset":
            self._await_receipt()
            no_linger = struct.pack("ii", 1, 0)
            self._line.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
            socket.close(self._line.detach())
        return trap.then == "resume"

    def _await_receipt(self) -> None:
        """A reset drops what is unsent. Once the server's kernel has it, it counts."""
        unacknowledged = array.array("i", [1])
        while unacknowledged[0]:
            self._pause(0.001)
            fcntl.ioctl(self._line, termios.TIOCOUTQ, unacknowledged)

    def _write(self, data: bytes) -> None:
        self.call.wire += data
        self._line.sendall(data)

    def _end_body(self) -> None:
        with suppress(OSError):  # the server may have hung up first
            self._line.shutdown(socket.SHUT_WR)

    def _pause(self, seconds: float) -> None:
        if select.select([self._line], [], [], seconds)[0]:
            raise ConnectionAbortedError


class _Handler(BaseHTTPRequestHandler):
    server: Model
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        """Its model is named, so it needs no list."""
        self.send_response_only(404)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_POST(self) -> None:
        size = int(self.headers.get("Content-Length", -1))
        if len(body := self.rfile.read(size)) == size:  # or its sender was killed
            messages = json.loads(body)["messages"]
            # After a blank answer, the server joins two questions into one turn.
            asked = [it["content"] for it in messages if it["role"] == "user"]
            question = asked[-1].splitlines()[-1]
            makes_call = WITH_A_TOOL in question and messages[-1]["role"] == "user"
            # Each process has its own name as its key.
            process = self.headers["Authorization"].removeprefix("Bearer ")
            self.server.answer(
                self.connection, question, process, makes_call=makes_call
            )
