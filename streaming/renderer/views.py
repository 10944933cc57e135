"""The child's side. A view depends on the chunks alone, so any child can do any job."""

import logging
import traceback

from streaming import limits
from streaming.answer_view import AnswerView
from streaming.deltas import Text
from streaming.envelope import Envelope, Kind
from streaming.renderer.jobs import Declined, Frame, PageJob, Parts, PatchJob
from streaming.renderer.view_cache import ViewCache
from streaming.stretch import Stretch

logger = logging.getLogger(__name__)

_cache = ViewCache()


def small_patches(jobs: list[PatchJob]) -> list[Frame | Declined]:
    """One tick's steps for many answers. None of them can spoil another."""
    return [_small_patch(job) for job in jobs]


def _small_patch(job: PatchJob) -> Frame | Declined:
    try:
        return patch(job, limits.SMALL_STEP_CHARS)
    except Exception as error:
        frames = "".join(traceback.format_tb(error.__traceback__))
        # Not its message, which could quote the answer.
        logger.error("A step failed with %s\n%s", type(error).__name__, frames)
        return Declined.FAILED


def patch(job: PatchJob, most_chars: float = float("inf")) -> Frame | Declined:
    reader_at, stretch, is_plain = job
    known = _cache.latest(stretch.answer_id, reader_at, is_plain=is_plain)
    if known.cursor < stretch.after:
        return Declined.NO_VIEW
    stretch = stretch.since(known.cursor)
    if known.chars_to_parse(stretch.chunks, ends=bool(stretch.ending)) > most_chars:
        return Declined.NOT_SMALL

    old = (
        known if known.cursor == reader_at else _after(known, stretch.until(reader_at))
    )
    new = _after(old, stretch.since(reader_at))
    _cache.keep(stretch.answer_id, new)
    return _frame(old, new, stretch)


def page(job: PageJob) -> Parts:
    view = _cache.latest(job.answer_id, job.cursor, is_plain=job.is_plain)
    if view.cursor == job.cursor:
        return view.rendered()
    if job.ending:  # its parts do not line up with any earlier cursor
        return page_from_scratch(job)
    view = view.extend(job.content[view.cursor :], job.cursor)
    _cache.keep(job.answer_id, view, of_page=True)
    return view.rendered()


def page_from_scratch(job: PageJob) -> Parts:
    view = AnswerView(is_plain=job.is_plain).extend(job.content, job.cursor)
    if job.ending:
        view = view.end(job.cursor, complete=job.ending.status == "complete")
    return view.rendered()


def patch_from_scratch(job: PatchJob) -> Frame:
    reader_at, stretch, is_plain = job
    old = _after(AnswerView(is_plain=is_plain), stretch.until(reader_at))
    return _frame(old, _after(old, stretch.since(reader_at)), stretch)


def warm_up() -> None:
    """Loads what a first patch would otherwise wait for."""
    AnswerView().extend([Text("A *word*")], 1).rendered()


def forget() -> None:
    _cache.clear()


def _after(view: AnswerView, stretch: Stretch) -> AnswerView:
    view = view.extend(stretch.chunks, stretch.last_chunk)
    if stretch.ending:
        return view.end(stretch.cursor, complete=stretch.ending.status == "complete")
    return view


def _frame(old: AnswerView, new: AnswerView, stretch: Stretch) -> Frame:
    answer_id, ending = stretch.answer_id, stretch.ending
    if not new.can_patch(old):
        return Frame.reset(answer_id, old.cursor, "part_changed")
    parts = new.patch_from(old)
    payload: dict[str, object] = {"parts": parts}
    if sources := new.source_edits_from(old):
        payload["sources"] = sources
    if ending:
        payload |= {"status": ending.status, "reason": ending.reason or None}
    kind: Kind = "end" if ending else "patch"
    record = Envelope(answer_id, old.cursor, new.cursor, kind, payload).encode()
    ops = sum(len(part["ops"]) for part in parts)
    if len(record) > limits.PATCH_BYTES or ops > limits.PATCH_OPS:
        return Frame.reset(answer_id, old.cursor, "patch_too_large")
    return Frame(record, new.cursor, is_last=bool(ending))
