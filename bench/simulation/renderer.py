"""In place of the renderer's child: a patch holds plain text, and takes a while."""

import asyncio
from collections.abc import Awaitable, Callable

from bench.simulation.faults import Dice
from streaming.deltas import text_of
from streaming.envelope import Envelope, Kind
from streaming.renderer.jobs import Frame
from streaming.stretch import Stretch


class Renderer:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice

    async def patch(
        self,
        owner: int,
        stretch: Stretch,
        earlier: Callable[[], Awaitable[Stretch]],
        *,
        is_plain: bool,
    ) -> Frame:
        answer_id, after, chunks, ending = stretch
        payload: dict[str, object] = {"text": text_of(chunks), "ending": ending}
        if self._dice.chance(0.05):  # as a new child does, it replays the log
            payload["earlier"] = text_of((await earlier()).chunks)
        await asyncio.sleep(self._dice.delay(0.01, 0.3))
        kind: Kind = "end" if ending else "patch"
        envelope = Envelope(answer_id, after, stretch.cursor, kind, payload)
        return Frame(envelope.encode(), stretch.cursor, is_last=bool(ending))
