import asyncio
import threading

import pytest

from streaming.tools.own_loop import run_on_own_loop
from tests.support.waiting import PATIENCE, run


def test_work_that_blocks_holds_up_no_other_task():
    released = threading.Event()

    async def block():
        return released.wait(PATIENCE)

    async def release():
        released.set()

    async def both():
        return await asyncio.gather(run_on_own_loop(block()), release())

    assert run(both()) == [True, None]


def test_a_cancellation_waits_for_the_work_to_tidy_up():
    steps = []

    async def hang():
        try:
            steps.append("began")
            await asyncio.Event().wait()
        finally:
            await asyncio.to_thread(steps.append, "tidied")

    async def cancel():
        task = asyncio.create_task(run_on_own_loop(hang()))
        await asyncio.sleep(0)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert steps == ["began", "tidied"]

    run(cancel())
