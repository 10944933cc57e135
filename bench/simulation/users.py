"""People who chat, by the functions that the views call, and repeat what fails."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from bench.simulation.evidence import State, Stop
from bench.simulation.model import TOOL
from bench.simulation.processes import Cluster
from bench.simulation.storage import AwayError, RefusalError
from bench.simulation.tabs import Tab
from bench.simulation.world import World
from chatapp.accounts.models import User
from chatapp.chat.ending import end_turn
from chatapp.chat.models import Conversation, Message
from chatapp.live.admission import NoRoomError
from chatapp.live.queueing import start_or_queue
from chatapp.live.requests import AnswerRequest
from chatapp.live.runtime import Runtime
from streaming.reasons import Reason

T = TypeVar("T")


class Person:
    def __init__(self, world: World, cluster: Cluster, user: User) -> None:
        self._world, self._dice = world, world.dice
        self._cluster, self._user = cluster, user

    async def chat(self) -> None:
        """Until the faults are over."""
        while not self._dice.is_calm:
            tools = [TOOL] if self._dice.chance(0.25) else []
            answer = await self._ask("sends", text="A question", tools=tools)
            ending = await self._attend(answer)
            while ending.has_ended and self._dice.chance(0.5):
                answer = await self._go_on(answer, ending)
                ending = await self._attend(answer)

    async def _go_on(self, answer: Message, ending: State) -> Message:
        ask = partial(self._ask, chat_id=answer.conversation_id)
        if self._dice.chance(0.4):
            return await ask("retries", instead_of=answer.id)
        if ending.reason and self._dice.chance(0.5):
            return await ask("continues", after=answer.id)
        return await ask("sends", after=answer.id, text="Another question")

    async def _attend(self, answer: Message) -> State:
        async with asyncio.TaskGroup() as meanwhile:
            if self._dice.chance(0.3):
                meanwhile.create_task(self._read(answer))
            if self._dice.chance(0.2):
                meanwhile.create_task(self._stop(answer))
            while self._dice.chance(0.25):
                meanwhile.create_task(self._write_ahead(answer))
            return await self._read(answer)

    async def _read(self, answer: Message) -> State:
        return await Tab(self._world, self._cluster, answer.id).follow()

    async def _stop(self, answer: Message) -> None:
        await self._bide_time(answer)
        world = self._world
        world.counts["stops"] += 1
        pressed_at = world.now
        await self._insist(lambda _: end_turn(answer.id, Reason.USER_CANCEL))
        world.evidence.stops.append(Stop(answer.id, pressed_at, world.now))

    async def _write_ahead(self, answer: Message) -> None:
        await self._bide_time(answer)
        chat_id = answer.conversation_id
        await self._ask("sends_ahead", chat_id, after=answer.id, text="And then?")

    async def _ask(
        self, action: str, chat_id: UUID | None = None, **fields: Any
    ) -> Message:
        request_id = UUID(int=self._dice.getrandbits(128))
        request = AnswerRequest(request_id=request_id, **fields)

        def view(runtime: Runtime) -> Message:
            chat = Conversation.objects.get(id=chat_id) if chat_id else None
            return start_or_queue(runtime, self._user, replace(request, chat=chat))

        self._world.counts[action] += 1
        async with asyncio.TaskGroup() as meanwhile:
            if self._dice.chance(0.5 if action == "sends_ahead" else 0.1):
                self._world.counts["double_submits"] += 1
                meanwhile.create_task(self._insist(view))
                await asyncio.sleep(self._dice.delay(0, 0.3, 0.3))
            answer = await self._insist(view)
        self._world.evidence.requests.append(request.key(self._user).hex)
        return answer

    async def _insist(self, view: Callable[[Runtime], T]) -> T:
        while True:
            process = await self._cluster.any_process()
            with suppress(AwayError, RefusalError, NoRoomError):
                return await process.request(partial(view, process.runtime))
            self._world.counts["repeats"] += 1
            await asyncio.sleep(self._dice.uniform(0, 2))

    async def _bide_time(self, answer: Message) -> None:
        """Often until the answer is about to end, which is where the races are."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._dice.delay(1, 30)):
                await self._world.last_words[answer.id].wait()
        await asyncio.sleep(self._dice.delay(0.2, 0.6))
