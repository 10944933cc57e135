"""A generation that is read in step with the commits."""

import asyncio

from streaming import limits
from streaming.deltas import Finish, Text
from streaming.generation import Generation
from streaming.pace import Pace
from streaming.prompt import Prompt
from tests.support.waiting import PATIENCE, run


class Paced:
    """Its provider has three words ready."""

    def __init__(self, **tuning):
        self.pace, self.heard, self.closed = Pace(), asyncio.Queue(), False
        self.generation = Generation(
            self,
            Prompt("m", []),
            limits.Tuning(**tuning),
            self.heard.put_nowait,
            pace=self.pace,
        )

    def start(self):
        return asyncio.create_task(self.generation.run())

    async def prepare(self):
        pass

    async def stream(self, prompt):
        try:
            for delta in (Text("a"), Text("b"), Text("c"), Finish("stop")):
                yield delta
        finally:
            self.closed = True


def test_the_first_word_passes_and_the_rest_wait_without_counting_as_silence():
    async def play():
        paced = Paced(idle_seconds=0.01)
        async with paced.pace.held():
            running = paced.start()
            assert await paced.heard.get() == Text("a")
            await asyncio.sleep(0.05)
            assert paced.heard.empty() or not paced.pace.is_held
        assert paced.heard.qsize() == 2
        assert (await running).reason is None

    run(play())


def test_a_held_generation_can_be_stopped():
    async def play():
        paced = Paced()
        async with paced.pace.held():
            running = paced.start()
            await paced.heard.get()
            running.cancel()
            await asyncio.wait([running])
            assert running.cancelled()
            assert paced.closed

    run(play())


def test_a_commit_that_hangs_lets_go(monkeypatch):
    monkeypatch.setattr(limits, "SLOWEST_TICK_SECONDS", 0.01)

    async def play():
        paced = Paced()
        async with paced.pace.held(), asyncio.timeout(PATIENCE):
            assert (await paced.start()).reason is None

    run(play())
