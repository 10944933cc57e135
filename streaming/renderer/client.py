"""The server's side: which child does a job, and what happens when that one fails.

| A job that is | Runs |
|---|---|
| small | in the child that keeps the views, in turn with the other small ones |
| larger | in that child, but in the background |
| huge, for an answer that has ended | in a pool, since no later step needs its view |
| cut off by a child's death | again in the pool, where it can harm no other |
| a failure there too | as plain text, and so does the rest of that answer |
"""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from streaming import limits
from streaming.children.child import Bounds, Child
from streaming.children.pool import Pool
from streaming.children.protocol import ChildError
from streaming.children.turns import Turns
from streaming.renderer import views
from streaming.renderer.batches import Batches
from streaming.renderer.jobs import (
    Declined,
    Frame,
    PageJob,
    Parts,
    PatchJob,
    size_of,
)
from streaming.stretch import Stretch

logger = logging.getLogger(__name__)

Job = TypeVar("Job")
T = TypeVar("T")

_KEEPER = Bounds(
    limits.LARGE_STEP_SECONDS,
    limits.RENDERER_MEGABYTES,
    idle_seconds=limits.IDLE_RENDERER_SECONDS,
    niceness=0,
)
_BULK = Bounds(limits.BULK_RENDER_SECONDS, limits.RENDERER_MEGABYTES)


class Renderer:
    """`patch` is for an event loop, and `page` for any thread."""

    def __init__(self) -> None:
        self._keeper = Child("renderer", _KEEPER)
        self._small = Batches(self._submit_small)
        self._background = Turns(limits.LARGE_STEPS)
        self._pool = Pool("bulk renderer", _BULK)
        self._pages: dict[tuple[int, int], Future[Parts]] = {}  # those under way
        self._plain_from: dict[int, int] = {}  # a cursor, for each answer that fails
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        self._keeper.submit(views.warm_up)

    def forget(self) -> None:
        """For when answers' ids begin again, as on another database."""
        self._plain_from.clear()
        self._keeper.submit(views.forget)

    def is_plain(self, answer_id: int, cursor: int) -> bool:
        return cursor >= self._plain_from.get(answer_id, cursor + 1)

    async def patch(
        self,
        owner: Hashable,
        stretch: Stretch,
        earlier: Callable[[], Awaitable[Stretch]],
    ) -> Frame:
        """`earlier` reads the log up to the stretch, should it have to be replayed."""
        answer_id, reader_at = stretch.answer_id, stretch.after
        job = PatchJob(reader_at, stretch, self.is_plain(answer_id, reader_at))
        if job.is_plain != self.is_plain(answer_id, stretch.cursor):
            return Frame.reset(answer_id, reader_at, "renderer_changed")

        frame = await self._try_patch(owner, job)
        if isinstance(frame, Declined) and reader_at:
            job = job._replace(stretch=(await earlier()).followed_by(stretch))
        if frame is Declined.NO_VIEW:
            frame = await self._try_patch(owner, job)
        if isinstance(frame, Frame):
            return frame
        try:
            alone = self._pool.submit(owner, views.patch_from_scratch, job)
            return await asyncio.wrap_future(alone)
        except Exception as error:
            self._give_up(answer_id, stretch.cursor, error)
            return Frame.reset(answer_id, reader_at, "renderer_changed")

    def page(self, owner: Hashable, job: PageJob) -> Parts:
        """Blocks. Equal requests, such as impatient reloads, share one render."""
        key, mine = (job.answer_id, job.cursor), Future[Parts]()
        shared = self._pages.setdefault(key, mine)
        if shared is mine:
            try:
                mine.set_result(self._render_page(owner, job))
            except Exception as error:
                mine.set_exception(error)
            finally:
                del self._pages[key]
        return shared.result()

    async def _try_patch(self, owner: Hashable, job: PatchJob) -> Frame | Declined:
        stretch = job.stretch
        size = size_of(stretch.chunks)
        try:
            if size <= limits.SMALL_STEP_CHARS:
                frame = await self._small.submit(job)
                if frame is not Declined.NOT_SMALL:
                    return frame
            if stretch.ending and not stretch.after and size > limits.BULK_CHARS:
                return Declined.NOT_SMALL
            return await asyncio.wrap_future(
                self._in_background(owner, views.patch, job)
            )
        except Exception as error:
            _log_if_unexpected(error)
            return Declined.FAILED

    def _render_page(self, owner: Hashable, job: PageJob) -> Parts:
        if not self.is_plain(job.answer_id, job.cursor):
            try:
                if (parts := self._try_page(owner, job)) is not None:
                    return parts
                return self._pool.submit(owner, views.page_from_scratch, job).result()
            except Exception as error:
                self._give_up(job.answer_id, job.cursor, error)
        # Only escaping is left, so this is safe here, and works with no child at all.
        return views.page_from_scratch(job._replace(is_plain=True))

    def _try_page(self, owner: Hashable, job: PageJob) -> Parts | None:
        size = size_of(job.content)
        try:
            if size <= limits.SMALL_STEP_CHARS:
                return self._keeper.submit(views.page, job).result()
            if size <= limits.BULK_CHARS or not job.ending:
                return self._in_background(owner, views.page, job).result()
        except Exception as error:
            _log_if_unexpected(error)
        return None

    def _submit_small(self, jobs: list[PatchJob]) -> Future[list[Frame | Declined]]:
        seconds = limits.SMALL_STEP_SECONDS
        return self._keeper.submit(views.small_patches, jobs, seconds=seconds)

    def _in_background(
        self, owner: Hashable, work: Callable[[Job], T], job: Job
    ) -> Future[T]:
        start = partial(self._keeper.submit, work, job, in_background=True)
        return self._background.submit(owner, start)

    def _give_up(self, answer_id: int, cursor: int, error: Exception) -> None:
        facts = {"answer_id": answer_id, **_describe(error)}
        logger.error("an answer is shown as plain text", extra=facts)
        with self._lock:
            self._plain_from[answer_id] = min(
                cursor, self._plain_from.get(answer_id, cursor)
            )
            if len(self._plain_from) > limits.PLAIN_ANSWERS:
                del self._plain_from[next(iter(self._plain_from))]


def _log_if_unexpected(error: Exception) -> None:
    if not isinstance(error, ChildError):  # a child's end is logged where it is seen
        logger.error("a rendering failed", extra=_describe(error))


def _describe(error: Exception) -> dict[str, object]:
    """Not its message, which could quote the answer. Its notes hold the frames."""
    if isinstance(error, ChildError):
        return {"error": error.cause}
    return {"error": type(error).__name__, "frames": getattr(error, "__notes__", [])}


renderer = Renderer()
