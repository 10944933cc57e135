"""A scripted provider and its one tool. It never says the same word twice."""

import asyncio
import json
from collections.abc import AsyncGenerator, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from unittest.mock import patch

from bench.simulation.evidence import Call
from bench.simulation.faults import AT_A_WORD, Fault
from bench.simulation.world import World
from chatapp.catalog.source import Source
from streaming.deltas import Text, ToolCall
from streaming.events import Delta, Finish
from streaming.model_facts import ModelFacts
from streaming.prompt import Prompt
from streaming.reasons import Reason, StreamError
from streaming.tools.base import Tool

TOOL = "act"

# The answer for which a task calls the model. No request says that.
asking_for: ContextVar[int] = ContextVar("asking_for")


class Model:
    def __init__(self, world: World) -> None:
        self._world = world

    @contextmanager
    def installed(self) -> Iterator[None]:
        source = _Source("scripted", self, ["model"])
        tool = Tool(TOOL, "", {"type": "object"}, is_safe=True, work=self._act)
        with (
            patch("chatapp.catalog.source.of", lambda row: source),
            patch("streaming.tools.builtin.TOOLS", [tool]),
            patch("chatapp.live.rounds.problem_with_value", self._check_arguments),
        ):
            yield

    async def models(self) -> list[ModelFacts]:
        return []

    def unsupported(self, prompt: Prompt) -> Collection[str]:
        return ()

    async def prepare(self) -> None:
        pass

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Delta, None]:
        dice, calls = self._world.dice, self._world.evidence.calls
        call, serial = Call(asking_for.get()), len(calls)
        calls.append(call)
        # A slow one outlasts a lease, and shows whether its upstream is ever closed.
        longest_pause = dice.choice([0.02, 0.2, 0.3, 0.5])
        try:
            for number in range(dice.randint(1, dice.choice([4, 60, 150]))):
                if await self._is_cut(call, longest_pause):
                    return
                word = f"c{serial}w{number} "
                call.said += word
                yield Text(word)
                if dice.is_calm and dice.chance(0.3):
                    break
            self._world.last_words[call.answer_id].set()
            if await self._is_cut(call, longest_pause):
                return
            if prompt.tools and prompt.rounds < 3 and dice.chance(0.5):
                arguments = json.dumps({"answer": call.answer_id})
                yield ToolCall(arguments, 0, f"call{serial}", TOOL)
            call.has_finished = True
            yield Finish("stop")
        finally:
            call.closed_at = self._world.now

    async def _is_cut(self, call: Call, longest_pause: float) -> bool:
        """Wait for the next record, which a fault may keep from coming."""
        dice = self._world.dice
        await asyncio.sleep(dice.uniform(0, longest_pause))
        if dice.strikes(fault := dice.draw(AT_A_WORD)):
            call.fault = fault
        if call.fault is Fault.MODEL_ERROR:
            raise StreamError(Reason.UPSTREAM_ERROR, retry_after=0)
        if call.fault is Fault.STALL_MODEL:
            await asyncio.Event().wait()
        return call.fault is Fault.CUT_MODEL

    async def _act(self, arguments: dict[str, Any]) -> str:
        self._world.evidence.tool_runs.append(arguments["answer"])
        await asyncio.sleep(self._world.dice.uniform(0, 0.5))
        return "done"

    async def _check_arguments(self, schema: str, value: str, *, owner: int) -> str:
        """In place of a child process."""
        await asyncio.sleep(self._world.dice.uniform(0, 0.05))
        return ""


class _Source(Source):
    """It fetches no list and no prices, which would take a thread and a child."""

    def facts(self, names: Iterable[str]) -> dict[str, ModelFacts]:
        return {name: ModelFacts(name) for name in names}
