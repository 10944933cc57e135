"""A model that runs on this machine, in a process of its own (`local_worker`).

Loading a model holds the GIL for seconds and can run out of memory. Neither may
happen to the process that saves answers.
"""

import asyncio
import itertools
import math
import sys
from collections.abc import AsyncGenerator, Collection, Iterator
from concurrent.futures import Future

from streaming import limits
from streaming.children.child import Bounds, Child
from streaming.children.protocol import ChildError
from streaming.deltas import Reasoning, Text
from streaming.events import Delta, Usage
from streaming.model_facts import ModelFacts
from streaming.prompt import Prompt
from streaming.providers import chat_request, errors, local_worker
from streaming.providers.finishes import finish
from streaming.providers.local_worker import Progress, Token
from streaming.reasons import Reason, StreamError

# A download takes any time, the admin chose the size, and answers have their deadlines.
BOUNDS = Bounds(seconds=math.inf, megabytes=0, idle_seconds=1, niceness=0)

_ADVICE = (
    'To use another model, press "Connect a model" in the chat. Or set '
    "CHAT_OPENAI_BASE_URL (any OpenAI-compatible server), CHAT_OPENAI_API_KEY or "
    "CHAT_ANTHROPIC_API_KEY, and start again."
)


class Local:
    def __init__(self, name: str) -> None:
        self.name = name
        self._worker: _Worker | None = None

    @property
    def progress(self) -> Progress:
        return self._worker.progress if self._worker else Progress()

    @property
    def is_started(self) -> bool:
        return self._worker is not None and self.progress.state != "failed"

    def start(self) -> "_Worker":
        """Begin to fetch and load the model, or try again after a failure."""
        if self._worker is None or not self.is_started:
            self._worker = _Worker(self.name)
        return self._worker

    def release(self) -> None:
        """Give its memory back, and drop its download. Running answers go on."""
        if self._worker and self.is_started:
            self._worker.release()
            self._worker = None

    async def models(self) -> list[ModelFacts]:
        return [ModelFacts(self.name, is_self_hosted=True)]

    def unsupported(self, prompt: Prompt) -> Collection[str]:
        return prompt.parameters.keys() - local_worker.PARAMETERS.keys()

    async def prepare(self) -> None:
        await self.start().wait_until_ready()

    def stream(self, prompt: Prompt) -> AsyncGenerator[Delta, None]:
        return self.start().answer(prompt)


class _Worker:
    """One attempt to load the model, and then its answers until the process ends."""

    def __init__(self, name: str) -> None:
        self.progress = Progress()
        self._settled: Future[None] = Future()  # it is ready, or it has failed
        self._settled.set_running_or_notify_cancel()  # no waiter can cancel it
        self._name = name
        self._is_released = False
        self._numbers = itertools.count()
        self._child = Child("local model", BOUNDS)
        self._child.submit(
            local_worker.serve, name, in_background=True, on_report=self._hear
        ).add_done_callback(self._fail)

    def release(self) -> None:
        self._is_released = True
        self._child.submit(local_worker.release)

    async def wait_until_ready(self) -> None:
        await asyncio.wrap_future(self._settled)
        if self.progress.state == "failed":
            raise StreamError(Reason.MODEL_UNAVAILABLE, self.progress.error)

    async def answer(self, prompt: Prompt) -> AsyncGenerator[Delta, None]:
        await self.wait_until_ready()
        tokens: asyncio.Queue[Token | None] = asyncio.Queue()  # the output bounds it
        loop, number = asyncio.get_running_loop(), next(self._numbers)

        def put(token: Token | None) -> None:
            loop.call_soon_threadsafe(tokens.put_nowait, token)

        answering = self._child.submit(
            local_worker.answer,
            number,
            chat_request.messages(prompt),
            prompt.schema if prompt.sends_schema else None,
            prompt.output_tokens or limits.LOCAL_OUTPUT_TOKENS,
            dict(prompt.parameters),
            in_background=True,
            on_report=put,
        )
        answering.add_done_callback(lambda _: put(None))
        try:
            while token := await tokens.get():
                for delta in _deltas(token):
                    yield delta
        finally:
            if not answering.done():
                self._child.submit(local_worker.cancel, number)
        if error := answering.exception():
            raise errors.reported(_describe(error))

    def _hear(self, report: Progress | str) -> None:
        if isinstance(report, str):
            _say(report)
            return
        self.progress = report
        if report.state == "failed" and not self._is_released:
            _say(f"The local model {self._name} is not available. {report.error}")
            _say(_ADVICE)
        if report.state in ("ready", "failed") and not self._settled.done():
            self._settled.set_result(None)

    def _fail(self, serving: Future[None]) -> None:
        if self.progress.state != "failed" and (error := serving.exception()):
            self._hear(Progress("failed", error=_describe(error)))


def _deltas(token: Token) -> Iterator[Delta]:
    if token.reasoning:
        yield Reasoning(token.reasoning)
    if token.text:
        yield Text(token.text)
    if token.usage:
        yield Usage(*token.usage)
    if token.finish:
        yield finish(token.finish)


def _describe(error: BaseException) -> str:
    if isinstance(error, ChildError) and error.status is not None:
        return f"Its process ended with status {error.status}."
    return str(error)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
