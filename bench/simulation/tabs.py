"""Readers, which write down all that they show, beside what is stored just then."""

import asyncio
import json
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from bench.simulation.evidence import Sighting, State
from bench.simulation.processes import Cluster
from bench.simulation.storage import AwayError, RefusalError
from bench.simulation.world import World
from chatapp.chat.log import UnreadableError
from chatapp.chat.models import Message
from chatapp.live import delta_feed
from chatapp.live.reader import Readers
from streaming import sse
from streaming.deltas import text_of

_BLANK = State(0, "")


@dataclass(frozen=True)
class _Ticket:
    holder: int
    check_seconds: float = 30

    def is_valid(self) -> bool:
        return True


class Tab:
    def __init__(self, world: World, cluster: Cluster, answer_id: int) -> None:
        self._world, self._cluster = world, cluster
        self._answer_id = answer_id
        self._ticket = _Ticket(answer_id)
        self._shown = _BLANK
        self._must_load = False

    async def follow(self) -> State:
        """On whichever process is up, to the ending or until its user walks away."""
        dice = self._world.dice
        read = self._read_deltas if dice.chance(0.25) else self._read_patches
        while not self._shown.has_ended:
            process = await self._cluster.any_process()
            with suppress(AwayError, RefusalError):
                if self._must_load or dice.chance(0.1):
                    self._show(await process.request(self._load))
                    self._must_load = False
                else:
                    await process.stream(read(process.runtime.readers))
            if dice.chance(0.02) and not dice.is_calm:
                break
            await asyncio.sleep(dice.uniform(0, 0.3))
        return self._shown

    def _load(self) -> State:
        answer = Message.objects.get(id=self._answer_id)
        return State(answer.cursor, answer.text, answer.status, answer.reason)

    async def _read_patches(self, readers: Readers) -> None:
        """As a page does: from its cursor."""
        cursor = self._shown.cursor
        self._world.counts["resumes"] += cursor > 0
        records = readers.records(self._answer_id, 0, cursor, self._ticket)
        async with aclosing(records):
            async for record in records:
                if record != sse.HEARTBEAT:
                    self._apply(json.loads(record.removeprefix(b"data: ")))

    def _apply(self, envelope: dict[str, Any]) -> None:
        if envelope["kind"] == "reset":
            self._must_load = True
        elif envelope["kind"] != "poll":
            payload = envelope["payload"]
            text = payload.get("earlier", self._shown.text) + payload["text"]
            self._show(State(envelope["sequence"], text, *payload["ending"] or ()))

    async def _read_deltas(self, readers: Readers) -> None:
        """As a client of the API does: from the start."""
        text = ""
        stretches = delta_feed.stretches(readers, self._answer_id, self._ticket)
        try:
            async with aclosing(stretches):
                async for stretch in stretches:
                    text += text_of(stretch.chunks)
                    if stretch.chunks or stretch.ending:
                        self._show(State(stretch.cursor, text, *stretch.ending or ()))
        except UnreadableError:
            self._must_load = True

    def _show(self, state: State) -> None:
        self._shown, stored = state, self._world.witness.state_of(self._answer_id)
        self._world.evidence.sightings.append(Sighting(self._answer_id, state, stored))
