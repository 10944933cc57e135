"""One answer as its readers see it. It renders only committed text, and on demand."""

import asyncio
import time
from collections import deque
from typing import NamedTuple

from chatapp.chat import log
from chatapp.chat.models import Status
from chatapp.live.threads import database, off_loop, take_turn
from streaming import limits
from streaming.answer_view import AnswerView
from streaming.deltas import Content
from streaming.envelope import Envelope, Kind


class NoWayForwardError(Exception):
    """No patch can help, so the reader must load the message afresh."""


class Frame(NamedTuple):
    """An envelope's bytes, and the view that a reader has once it is applied."""

    record: bytes
    after: int
    view: AnswerView
    is_last: bool
    reset_cause: str = ""  # why a browser cannot take it


class Feed:
    def __init__(self, answer_id: int) -> None:
        self.answer_id = answer_id
        self.readers = 0
        self.last_read_at = time.monotonic()
        self._newest = AnswerView()
        self._ending: log.Head | None = None  # set once the newest view is the last
        self._frame: Frame | None = None  # the latest step, which most readers share
        self._left_off: deque[AnswerView] = deque(maxlen=limits.RECENT_VIEWS)
        self._unrendered: dict[int, Content] = {}
        self._stale = True  # the database may hold more than we know of
        self._rendering = asyncio.Lock()
        self.news = asyncio.Event()  # replaced each time that it is set

    def committed(self, entry: log.Entry) -> None:
        """This process's writer saves us a read."""
        if entry.after == self.known_cursor:
            self._unrendered.update(enumerate(entry.chunks, entry.after + 1))
            self._announce()
        elif entry.cursor > self.known_cursor:
            self.look_again()

    def look_again(self) -> None:
        self._stale = True
        self._announce()

    @property
    def known_cursor(self) -> int:
        return next(reversed(self._unrendered), self._newest.cursor)

    async def view_at(self, cursor: int) -> AnswerView:
        for view in (AnswerView(), *self._left_off):
            if view.cursor == cursor:
                return view
        chunks = await database.run(log.read, self.answer_id, 0, cursor)
        if chunks is None:
            raise NoWayForwardError("unknown_cursor")
        return await off_loop(AnswerView().extend, chunks, cursor)

    def keep(self, view: AnswerView) -> None:
        """A reader has left off here, and may soon come back."""
        if not (self._ending and view.cursor == self._ending.cursor):
            self._left_off.append(view)

    async def frame_after(self, view: AnswerView) -> Frame | None:
        """One step from the reader's view to the newest commit, if there is any."""
        async with self._rendering:
            if view.cursor > self._newest.cursor:
                self._move_to(view)
                self._stale = True
            await self._catch_up()
            newest, ending, frame = self._newest, self._ending, self._frame
        if newest.cursor == view.cursor:
            return None
        if not (frame and frame.after == view.cursor and frame.view is newest):
            frame = await off_loop(self._step, view, newest, ending)
        if frame.reset_cause:
            raise NoWayForwardError(frame.reset_cause)
        return frame

    async def _catch_up(self) -> None:
        if self._ending:
            return
        ending = await self._read_database() if self._stale else None
        if self._unrendered and not ending:
            await take_turn()
        chunks = list(self._unrendered.values())
        if not chunks and not ending:
            return
        work = self._newest.pending_chars + sum(len(chunk.text) for chunk in chunks)
        if ending or work > limits.LOOP_RENDER_CHARS:
            # Should this reader leave meanwhile, the next must find the ending again.
            self._stale |= bool(ending)
            frame = await off_loop(self._render, self._newest, chunks, ending)
        else:
            frame = self._render(self._newest, chunks, ending)
        self._frame, self._ending = frame, ending
        self._move_to(frame.view)

    async def _read_database(self) -> log.Head | None:
        """Take in the chunks that we lack, and return the ending if there is one."""
        after, self._stale = self.known_cursor, False
        try:
            head, chunks = await database.run(_tail, self.answer_id, after)
        except BaseException:
            self._stale = True
            raise
        self._unrendered.update(enumerate(chunks, after + 1))
        return None if head.status == Status.STREAMING else head

    def _render(
        self, old: AnswerView, chunks: list[Content], ending: log.Head | None
    ) -> Frame:
        view = old.extend(chunks, old.cursor + len(chunks))
        if ending:
            view = view.end(ending.cursor, complete=ending.status == Status.COMPLETE)
        return self._step(old, view, ending)

    def _step(self, old: AnswerView, new: AnswerView, ending: log.Head | None) -> Frame:
        if not new.can_patch(old):
            return Frame(b"", old.cursor, new, bool(ending), "part_changed")
        parts = new.patch_from(old)
        payload: dict[str, object] = {"parts": parts}
        if ending:
            payload |= {"status": ending.status, "reason": ending.reason or None}
        kind: Kind = "end" if ending else "patch"
        record = Envelope(
            self.answer_id, old.cursor, new.cursor, kind, payload
        ).encode()
        ops = sum(len(part["ops"]) for part in parts)
        fits = len(record) <= limits.PATCH_BYTES and ops <= limits.PATCH_OPS
        reset_cause = "" if fits else "patch_too_large"
        return Frame(record, old.cursor, new, bool(ending), reset_cause)

    def _move_to(self, view: AnswerView) -> None:
        self._newest = view
        self._unrendered = {
            n: c for n, c in self._unrendered.items() if n > view.cursor
        }

    def _announce(self) -> None:
        self.news.set()
        self.news = asyncio.Event()


def _tail(answer_id: int, after: int) -> tuple[log.Head, list[Content]]:
    head = log.heads([answer_id]).get(answer_id)
    if head is None:
        raise NoWayForwardError("deleted")
    # An ending takes a sequence number, but has no chunk.
    last_chunk = head.cursor - (head.status != Status.STREAMING)
    chunks = log.read(answer_id, after, last_chunk)
    if chunks is None:
        raise NoWayForwardError("unknown_cursor")
    return head, chunks
