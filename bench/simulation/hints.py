"""A channel layer between the processes, which delays hints and loses some."""

import asyncio
from typing import Any

from bench.simulation.faults import AT_A_HINT
from bench.simulation.loop import Loop
from bench.simulation.world import World

Hint = dict[str, Any]


class Layer:
    """As much of one as `Hints` uses, with a single group."""

    def __init__(self, world: World) -> None:
        self._dice = world.dice
        self._channels: dict[str, tuple[Loop, asyncio.Queue[Hint]]] = {}

    async def new_channel(self) -> str:
        loop, name = asyncio.get_running_loop(), str(len(self._channels))
        assert isinstance(loop, Loop)
        self._channels[name] = loop, asyncio.Queue()
        return name

    async def group_add(self, group: str, channel: str) -> None:
        pass

    async def group_send(self, group: str, hint: Hint) -> None:
        for name, (loop, inbox) in self._channels.items():
            if name == hint["from"] or loop.is_halted:
                continue
            if not self._dice.strikes(self._dice.draw(AT_A_HINT)):
                loop.call_later(self._dice.uniform(0, 0.05), inbox.put_nowait, hint)

    async def receive(self, channel: str) -> Hint:
        return await self._channels[channel][1].get()
