"""Bugs to plant in the product. A checker that misses one proves little by silence."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from unittest.mock import patch
from uuid import uuid4

from chatapp.chat import log
from chatapp.live.admission import Launch
from chatapp.live.outbox import Outbox
from chatapp.live.requests import AnswerRequest
from chatapp.live.runner import Runner
from chatapp.live.runtime import Runtime
from chatapp.live.sweeper import Sweeper
from chatapp.live.tail import LogTail
from chatapp.live.writer import Writer
from streaming.generation import Generation
from streaming.stretch import Stretch

Bug = AbstractContextManager[Any]

BUGS: dict[str, Callable[[], Bug]] = {}


def _bug(plant: Callable[[], Bug]) -> Callable[[], Bug]:
    BUGS[plant.__name__] = plant
    return plant


@_bug
def publish_before_commit() -> Bug:
    commit = Writer._commit

    async def publish_first(writer: Writer, stretches: list[Stretch]) -> None:
        for stretch in stretches:
            writer._on_saved(stretch)
        await commit(writer, stretches)

    return patch.object(Writer, "_commit", publish_first)


@_bug
def repeat_doubles_text() -> Bug:
    append = log.append

    def append_at_the_end(stretches: Sequence[Stretch]) -> set[int]:
        ends = log.cursors([stretch.answer_id for stretch in stretches])
        return append([it._replace(after=ends[it.answer_id]) for it in stretches])

    return patch.object(log, "append", append_at_the_end)


@_bug
def tail_ignores_cursors() -> Bug:
    add = LogTail.add

    def add_at_the_end(tail: LogTail, stretch: Stretch) -> None:
        add(tail, stretch._replace(after=tail.cursor))

    return patch.object(LogTail, "add", add_at_the_end)


@_bug
def end_before_saved() -> Bug:
    return patch.object(Outbox, "wait_until_empty", _do_nothing)


@_bug
def reseal_after_failure() -> Bug:
    seal = Outbox.seal

    def seal_with_newer_text(outbox: Outbox) -> Stretch:
        if outbox._sealed:
            outbox._queued[:0], outbox._sealed = outbox._sealed.chunks, None
        return seal(outbox)

    return patch.object(Outbox, "seal", seal_with_newer_text)


@_bug
def ask_again_after_speaking() -> Bug:
    never = property(lambda _: False, lambda _, value: None)
    return patch.object(Generation, "_is_speaking", never, create=True)


@_bug
def forget_requests() -> Bug:
    return patch.object(AnswerRequest, "key", lambda *_: uuid4())


@_bug
def never_hang_up() -> Bug:
    return patch.object(Runner, "cancel", lambda *_: None)


@_bug
def never_renew() -> Bug:
    return patch("chatapp.chat.leases.renew", set)


@_bug
def never_sweep() -> Bug:
    return patch.object(Sweeper, "_reap", _do_nothing)


@_bug
def keep_place_after_failure() -> Bug:
    admit = Runtime.admit

    @contextmanager
    def admit_and_leak(runtime: Runtime) -> Iterator[Launch]:
        with admit(runtime) as launch:
            try:
                yield launch
            except Exception:
                runtime.admission.taken += 1
                raise

    return patch.object(Runtime, "admit", admit_and_leak)


async def _do_nothing(_: object) -> None:
    pass
