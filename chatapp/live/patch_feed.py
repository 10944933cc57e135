"""A log tail as the page sees it: patches, each rendered once for all its readers."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from chatapp import limits
from chatapp.live.tail import LogTail
from streaming.renderer.client import renderer
from streaming.renderer.jobs import Frame
from streaming.stretch import Stretch


class PatchFeed:
    def __init__(self, tail: LogTail, owner_id: int, *, is_plain: bool) -> None:
        self.tail = tail
        self._render = partial(renderer.patch, owner_id, is_plain=is_plain)
        self._steps: dict[int, asyncio.Task[Frame]] = {}  # by the cursor before each
        self._readers = 0

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Steps that the last reader leaves waiting would only hold up its return."""
        self._readers += 1
        try:
            yield
        finally:
            self._readers -= 1
            while self._steps and not self._readers:
                self._steps.popitem()[1].cancel()

    async def step_after(self, cursor: int) -> asyncio.Task[Frame] | None:
        """One towards the newest commit, if any. It is shared, so never cancel it."""
        stretch = await self.tail.read(cursor)
        if stretch.cursor == cursor:
            return None
        return self._steps.get(cursor) or self._start_step(stretch)

    def _start_step(self, stretch: Stretch) -> asyncio.Task[Frame]:
        cursor = stretch.after
        # A reader that is behind goes to where the others are, and then shares theirs.
        if ahead := [at for at in self._steps if cursor < at <= stretch.last_chunk]:
            stretch = stretch.until(max(ahead))
        earlier = partial(self.tail.read_up_to, cursor)
        step = asyncio.create_task(self._render(stretch, earlier))
        step.add_done_callback(partial(self._forget_if_failed, cursor))
        self._steps[cursor] = step
        if len(self._steps) > limits.RECENT_STEPS:
            del self._steps[next(iter(self._steps))]
        return step

    def _forget_if_failed(self, cursor: int, step: asyncio.Task[Frame]) -> None:
        if not step.cancelled() and step.exception():
            self._steps.pop(cursor, None)
