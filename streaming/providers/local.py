"""A model that runs on this machine, in a process of its own (`local_worker`).

Loading a model holds the GIL for seconds and can run out of memory. Neither may
happen to the process that saves answers.
"""

import asyncio
import itertools
import json
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from streaming import limits
from streaming.deltas import Delta, Reasoning, Text, Usage
from streaming.prompt import Prompt
from streaming.providers import errors, openai, openai_stream
from streaming.providers.fields import Json
from streaming.reasons import Reason, StreamError

# -P keeps this folder off sys.path, where our http.py would hide Python's own.
_WORKER = [sys.executable, "-P", str(Path(__file__).with_name("local_worker.py"))]


@dataclass(frozen=True)
class Progress:
    state: Literal["loading", "downloading", "ready", "failed"] = "loading"
    done_mb: int = 0
    total_mb: int = 0
    error: str = ""


class Local:
    def __init__(self, name: str) -> None:
        self.name = name
        self._worker: _Worker | None = None

    @property
    def progress(self) -> Progress:
        return self._worker.progress if self._worker else Progress()

    def start(self) -> "_Worker":
        """Begin to fetch and load the model, or try again after a failure."""
        if self._worker is None or self.progress.state == "failed":
            self._worker = _Worker(self.name)
        return self._worker

    async def models(self) -> list[str]:
        return [self.name]

    async def prepare(self) -> None:
        worker = self.start()
        await asyncio.shield(asyncio.wrap_future(worker.settled))
        if worker.progress.state == "failed":
            raise StreamError(Reason.MODEL_UNAVAILABLE, worker.progress.error)

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Delta, None]:
        replies: asyncio.Queue[Json] = asyncio.Queue()  # at most one for each token
        loop = asyncio.get_running_loop()
        cancel = self.start().ask(
            prompt, lambda reply: loop.call_soon_threadsafe(replies.put_nowait, reply)
        )
        try:
            while not (reply := await replies.get()).get("closed"):
                if "error" in reply:
                    raise errors.reported(reply["error"])
                if reply["reasoning"]:
                    yield Reasoning(reply["reasoning"])
                if reply["text"]:
                    yield Text(reply["text"])
                if reply["usage"]:
                    yield Usage(*reply["usage"])
                if reply["finish"]:
                    yield openai_stream.finish(reply["finish"])
        finally:
            cancel()


class _Worker:
    """One child process, spoken to in lines of JSON. It exits when we do."""

    def __init__(self, name: str) -> None:
        self.progress = Progress()
        self.settled: Future[None] = Future()  # it is ready, or it has failed
        self._numbers = itertools.count()
        self._listeners: dict[int, Callable[[Json], object]] = {}
        self._sender = ThreadPoolExecutor(1)  # a long prompt can fill the pipe
        self._process = subprocess.Popen(
            [*_WORKER, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(
        self, prompt: Prompt, listener: Callable[[Json], object]
    ) -> Callable[[], None]:
        """Start an answer, and return the way to cancel it."""
        number = next(self._numbers)
        self._listeners[number] = listener
        self._sender.submit(
            self._send,
            number=number,
            messages=openai.messages(prompt),
            schema=prompt.schema if prompt.sends_schema else None,
            max_tokens=prompt.output_tokens or limits.LOCAL_OUTPUT_TOKENS,
        )

        def cancel() -> None:
            del self._listeners[number]
            self._sender.submit(self._send, number=number)

        return cancel

    def _send(self, **order: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(order).encode() + b"\n")
        self._process.stdin.flush()

    def _listen(self) -> None:
        for line in self._process.stdout or ():
            if not line.endswith(b"\n"):
                break
            reply = json.loads(line)
            if "state" in reply:
                self._update(Progress(**reply))
            elif listener := self._listeners.get(reply["number"]):
                listener(reply)
        exit_note = f"Its process ended with status {self._process.wait()}."
        self._update(Progress("failed", error=self.progress.error or exit_note))
        for listener in list(self._listeners.values()):
            listener({"error": exit_note})

    def _update(self, progress: Progress) -> None:
        self.progress = progress
        if progress.state in ("ready", "failed") and not self.settled.done():
            self.settled.set_result(None)
