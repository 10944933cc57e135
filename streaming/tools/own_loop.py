"""Running a library's coroutine where its blocking steps hold up no answer."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def run_on_own_loop(work: Coroutine[Any, Any, T]) -> T:
    """On a new thread. A cancellation is passed on, and waits for the work's end."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    ended: Future[None] = Future()
    ended.set_running_or_notify_cancel()  # no waiter can cancel it

    def run() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(_outlast(task))
        finally:
            ended.set_result(None)

    threading.Thread(target=run, name="tool", daemon=True).start()
    try:
        await asyncio.wrap_future(ended)
    except asyncio.CancelledError:
        with suppress(RuntimeError):  # it has just ended, and its loop is closed
            loop.call_soon_threadsafe(task.cancel)
        await asyncio.wrap_future(ended)
        raise
    return task.result()


async def _outlast(task: asyncio.Task[T]) -> None:
    await asyncio.gather(task, return_exceptions=True)
