"""A log tail as the page sees it: patches, each rendered once for all its readers."""

import asyncio
from functools import partial

from chatapp import limits
from chatapp.live.tail import LogTail
from streaming.renderer.client import renderer
from streaming.renderer.jobs import Frame
from streaming.stretch import Stretch


class PatchFeed:
    def __init__(self, tail: LogTail, owner_id: int) -> None:
        self.tail = tail
        self._owner_id = owner_id
        self._steps: dict[int, asyncio.Task[Frame]] = {}  # by the cursor before each

    async def frame_after(self, cursor: int) -> Frame | None:
        """One step towards the newest commit, unless the cursor is there already."""
        stretch = await self.tail.read(cursor)
        if stretch.cursor == cursor:
            return None
        step = self._steps.get(cursor) or self._start_step(stretch)
        return await asyncio.shield(step)  # one reader's leaving must not cancel it

    def _start_step(self, stretch: Stretch) -> asyncio.Task[Frame]:
        cursor = stretch.after
        # A reader that is behind goes to where the others are, and then shares theirs.
        if ahead := [at for at in self._steps if cursor < at <= stretch.last_chunk]:
            stretch = stretch.until(max(ahead))
        earlier = partial(self.tail.read_up_to, cursor)
        step = asyncio.create_task(renderer.patch(self._owner_id, stretch, earlier))
        step.add_done_callback(partial(self._forget_if_failed, cursor))
        self._steps[cursor] = step
        if len(self._steps) > limits.RECENT_STEPS:
            del self._steps[next(iter(self._steps))]
        return step

    def _forget_if_failed(self, cursor: int, step: asyncio.Task[Frame]) -> None:
        if step.cancelled() or step.exception():
            self._steps.pop(cursor, None)
