"""The user who only wants their answers, and an eye on the server's memory."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import NamedTuple, Self

from bench.mock_model import TOKENS_PER_SECOND, Call
from bench.processes import ProcessTree, peak_bytes
from bench.stage import Stage, Tab, require, until

Action = Callable[[], Awaitable[object]]

# Plain words, so that no gap comes from markup that is held back.
_TOKENS = [" word"] * 39 + [" end.\n\n"]
_AFTERMATH_SECONDS = 1  # for work that the server puts off until it has replied
_SAMPLE_SECONDS = 0.1


class Experience(NamedTuple):
    """In seconds."""

    action: float
    gap: float  # the longest between two frames of the long answer
    answer: float  # the slowest one-second answer, from Send to its ending


class Bystander:
    """One long answer streams, while they ask for short ones, one after another."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._http = stage.browser("bystander")
        self._numbers = itertools.count()

    @asynccontextmanager
    async def streaming(self) -> AsyncIterator[None]:
        """The long answer runs meanwhile, and must turn out whole."""
        self._tab, call = await self._stage.begin_chat(self._http)
        async with asyncio.TaskGroup() as tasks:
            speech = tasks.create_task(_speak(call, itertools.cycle(_TOKENS)))
            tasks.create_task(self._tab.follow())
            await self._short_answer()  # to warm the server
            yield
            speech.cancel()
            call.finish()
        is_whole = self._stage.stored_text(self._tab) == "".join(call.said)
        require(is_whole, "the bystander's answer is not what the model said")

    async def during(self, action: Action) -> Experience:
        async def timed() -> float:
            started = time.monotonic()
            await action()
            took = time.monotonic() - started
            await asyncio.sleep(_AFTERMATH_SECONDS)
            return took

        frames_at, answers = self._tab.frames_at, []
        first = len(frames_at) - 1
        async with asyncio.TaskGroup() as tasks:
            acting = tasks.create_task(timed())
            while not acting.done():
                answers.append(await self._short_answer())
        ended_at = time.monotonic()
        await until(lambda: frames_at[-1] > ended_at)  # a gap may still be open
        gap = max(b - a for a, b in itertools.pairwise(frames_at[first:]))
        return Experience(acting.result(), gap, max(answers))

    async def _short_answer(self) -> float:
        async def answer() -> None:
            call = await self._stage.model.call_for(question)
            await _speak(call, [" word"] * TOKENS_PER_SECOND)
            call.finish()

        tab, question = Tab(self._http), f"Short question {next(self._numbers)}"
        started = time.monotonic()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(answer())
            await tab.send(question)
            await tab.follow()
        return time.monotonic() - started


async def _speak(call: Call, tokens: Iterable[str]) -> None:
    started = time.monotonic()
    for number, token in enumerate(tokens, 1):
        await asyncio.sleep(started + number / TOKENS_PER_SECOND - time.monotonic())
        call.say(token)


class MemoryWatch:
    """Peaks since the server started, so they include a row's preparations."""

    def __init__(self, processes: ProcessTree) -> None:
        self._processes = processes
        self.children_bytes = 0  # the sum of the peaks of those alive at one time

    @property
    def server_bytes(self) -> int:
        return peak_bytes(self._processes.root)

    async def __aenter__(self) -> Self:
        self._sampling = asyncio.create_task(self._sample())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._sampling.cancel()

    async def _sample(self) -> None:
        while True:
            now = sum(map(peak_bytes, self._processes.children()))
            self.children_bytes = max(self.children_bytes, now)
            await asyncio.sleep(_SAMPLE_SECONDS)
