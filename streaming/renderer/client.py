"""The server's side: which child does a job, and what happens when that one fails.

| A job that is | Runs |
|---|---|
| small | in the child that keeps the views, in turn with the other small ones |
| larger | in that child, but in the background |
| huge, for an answer that has ended | in a pool, since no later step needs its view |
| cut off by a child's death | again in a pool, where it can harm no other |
| a failure there too | as plain text, on a new page that asks for plain patches |

Huge jobs have a lane to themselves, so that no other waits for one.
"""

import asyncio
import logging
import math
import threading
import time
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
    Page,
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
    limits.RENDER_SECONDS,
    limits.RENDERER_MEGABYTES,
    idle_seconds=limits.IDLE_RENDERER_SECONDS,
    niceness=0,
)
_ALONE = Bounds(limits.RENDER_SECONDS, limits.RENDERER_MEGABYTES)


class _Lane:
    """Where jobs of about one size wait."""

    def __init__(self, name: str) -> None:
        self.background = Turns(limits.LARGE_STEPS)
        self.pool = Pool(name, _ALONE)


class Renderer:
    """`patch` is for an event loop, and `page` for any thread."""

    def __init__(self) -> None:
        self._keeper = Child("renderer", _KEEPER)
        self._small = Batches(self._submit_small)
        self._usual, self._huge = _Lane("spare renderer"), _Lane("bulk renderer")
        self._pages: dict[tuple[int, int], Future[Page]] = {}  # those under way
        self._failed_at: dict[int, float] = {}  # by answer, the oldest first
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        self._keeper.submit(views.warm_up)

    def forget(self) -> None:
        """For when answers' ids begin again, as on another database."""
        self._failed_at.clear()
        self._keeper.submit(views.forget)

    async def patch(
        self,
        owner: Hashable,
        stretch: Stretch,
        earlier: Callable[[], Awaitable[Stretch]],
        *,
        is_plain: bool = False,
    ) -> Frame:
        """`earlier` reads the log up to the stretch, should it have to be replayed."""
        answer_id, reader_at = stretch.answer_id, stretch.after
        job = PatchJob(reader_at, stretch, is_plain)
        frame = await self._try_patch(owner, job)
        if isinstance(frame, Declined) and reader_at:
            job = job._replace(stretch=(await earlier()).followed_by(stretch))
        if frame is Declined.NO_VIEW:
            frame = await self._try_patch(owner, job)
        if isinstance(frame, Frame):
            return frame
        try:
            pool = self._lane(size_of(job.stretch.chunks)).pool
            alone = pool.submit(owner, views.patch_from_scratch, job)
            return await asyncio.wrap_future(alone)
        except Exception as error:
            self._give_up(answer_id, error)
            return Frame.reset(answer_id, reader_at, "renderer_changed")

    def page(self, owner: Hashable, job: PageJob) -> Page:
        """Blocks. Equal requests, such as impatient reloads, share one render."""
        key, mine = (job.answer_id, job.cursor), Future[Page]()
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
                self._in_background(owner, views.patch, job, size)
            )
        except Exception as error:
            _log_if_unexpected(error)
            return Declined.FAILED

    def _render_page(self, owner: Hashable, job: PageJob) -> Page:
        if not self._has_just_failed(job.answer_id):
            try:
                if (parts := self._try_page(owner, job)) is None:
                    pool = self._lane(size_of(job.content)).pool
                    parts = pool.submit(owner, views.page_from_scratch, job).result()
                return Page(parts)
            except Exception as error:
                self._give_up(job.answer_id, error)
        # Only escaping is left, so this is safe here, and works with no child at all.
        return Page(views.page_from_scratch(job._replace(is_plain=True)), is_plain=True)

    def _try_page(self, owner: Hashable, job: PageJob) -> Parts | None:
        size = size_of(job.content)
        try:
            if size <= limits.SMALL_STEP_CHARS:
                return self._keeper.submit(views.page, job).result()
            if size <= limits.BULK_CHARS or not job.ending:
                return self._in_background(owner, views.page, job, size).result()
        except Exception as error:
            _log_if_unexpected(error)
        return None

    def _submit_small(self, jobs: list[PatchJob]) -> Future[list[Frame | Declined]]:
        seconds = limits.SMALL_STEP_SECONDS
        return self._keeper.submit(views.small_patches, jobs, seconds=seconds)

    def _in_background(
        self, owner: Hashable, work: Callable[[Job], T], job: Job, size: int
    ) -> Future[T]:
        start = partial(self._keeper.submit, work, job, in_background=True)
        return self._lane(size).background.submit(owner, start)

    def _lane(self, size: int) -> _Lane:
        return self._huge if size > limits.BULK_CHARS else self._usual

    def _has_just_failed(self, answer_id: int) -> bool:
        failed_at = self._failed_at.get(answer_id, -math.inf)
        return time.monotonic() - failed_at < limits.PLAIN_SECONDS

    def _give_up(self, answer_id: int, error: Exception) -> None:
        facts = {"answer_id": answer_id, **_describe(error)}
        logger.error("an answer is shown as plain text", extra=facts)
        with self._lock:
            self._failed_at.pop(answer_id, None)
            self._failed_at[answer_id] = time.monotonic()
            if len(self._failed_at) > limits.PLAIN_ANSWERS:
                del self._failed_at[next(iter(self._failed_at))]


def _log_if_unexpected(error: Exception) -> None:
    if not isinstance(error, ChildError):  # a child's end is logged where it is seen
        logger.error("a rendering failed", extra=_describe(error))


def _describe(error: Exception) -> dict[str, object]:
    """Not its message, which could quote the answer. Its notes hold the frames."""
    if isinstance(error, ChildError):
        return {"error": error.cause}
    return {"error": type(error).__name__, "frames": getattr(error, "__notes__", [])}


renderer = Renderer()
