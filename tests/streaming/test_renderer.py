"""The renderer's children: what they share, whom they hold up, and how they fail."""

import asyncio
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from streaming import limits
from streaming.deltas import Text
from streaming.markdown import render
from streaming.renderer import views
from streaming.renderer.client import Renderer
from streaming.renderer.jobs import Declined, PageJob, PatchJob
from streaming.stretch import Ending, Stretch
from tests.support.poison import Crash, Gate
from tests.support.waiting import PATIENCE, run, until

COMPLETE = Ending("complete")
LARGE = "word " * limits.SMALL_STEP_CHARS


@pytest.fixture(scope="module")
def shared():
    return Renderer()


@pytest.fixture
def renderer(shared):
    shared.forget()
    return shared


class Answer:
    """A log, and a reader who follows it."""

    def __init__(self, renderer, id_):
        self.renderer, self.id = renderer, id_
        self.chunks, self.cursor, self.replays = [], 0, 0
        self.is_plain = False

    async def step(self, *chunks, ending=None):
        self.chunks += chunks
        log = Stretch(self.id, 0, self.chunks, ending)

        async def earlier():
            self.replays += 1
            return log.until(self.cursor)

        frame = await self.renderer.patch(
            self.id, log.since(self.cursor), earlier, is_plain=self.is_plain
        )
        self.cursor = frame.cursor
        return json.loads(frame.record.removeprefix(b"data: "))["payload"]

    def page(self):
        self.cursor = len(self.chunks)
        job = PageJob(self.id, self.cursor, self.chunks, None)
        parts, self.is_plain = self.renderer.page(self.id, job)
        return parts[0][1]


def ops(payload):
    return payload["parts"][0]["ops"]


def test_a_child_that_is_killed_costs_one_replay(renderer):
    answer = Answer(renderer, 1)
    run(answer.step(Text("a **b")))
    assert (ops(run(answer.step(Text("c")))), answer.replays) == (
        [[[0, 1, 0], 0, "c"]],
        0,
    )
    os.kill(renderer._keeper.submit(os.getpid).result(), signal.SIGKILL)
    assert (ops(run(answer.step(Text("d")))), answer.replays) == (
        [[[0, 1, 0], 0, "d"]],
        1,
    )


def test_an_answer_that_crashes_the_renderer_goes_on_as_plain_text_alone(renderer):
    bad, good = Answer(renderer, 1), Answer(renderer, 2)

    async def together():
        return await asyncio.gather(bad.step(Crash("**x**")), good.step(Text("**y**")))

    reset, patch = run(together())
    assert reset == {"cause": "renderer_changed"}
    assert "<strong>y</strong>" in ops(patch)[0][-1]
    bad.chunks = [Text("**x**")]  # the same words, which can no longer crash anything
    assert bad.page() == '<p class="plain" dir="auto">**x**</p>'
    assert ops(run(bad.step(Text(" <b>")))) == [[[0, 0], 0, " <b>"]]


def test_patches_fit_the_readers_page_whatever_has_failed_here(renderer, monkeypatch):
    """The page may have come from another process."""
    answer = Answer(renderer, 1)
    answer.chunks = [Crash("**x** y")]
    assert "plain" in answer.page()
    answer.chunks, answer.is_plain = [Text("**x** y")], False
    assert ops(run(answer.step(Text("z")))) == [[[0, 1], 0, "z"]]

    assert "plain" in answer.page()
    monkeypatch.setattr(limits, "PLAIN_SECONDS", 0)
    assert "<strong>" in answer.page()


@pytest.mark.parametrize("ending", [None, COMPLETE], ids=["running", "ended"])
def test_several_users_huge_steps_hold_up_neither_a_burst_nor_a_retry(
    renderer, tmp_path, ending
):
    gate = Gate(LARGE * 2, tmp_path)

    async def play():
        held = [
            asyncio.create_task(renderer.patch(n, Stretch(n, 0, [gate], ending), None))
            for n in (1, 2, 3)
        ]
        await asyncio.to_thread(until, lambda: gate.arrivals == 2)
        burst = await Answer(renderer, 4).step(Text(LARGE))
        retried = await Answer(renderer, 5).step(Crash("x"))
        waiting = [not task.done() for task in held]
        gate.open()
        await asyncio.wait_for(asyncio.gather(*held), PATIENCE)
        return len(burst["parts"]), retried["cause"], waiting

    assert run(play()) == (1, "renderer_changed", [True] * 3)


@pytest.mark.parametrize("ending", [None, COMPLETE], ids=["running", "ended"])
def test_small_steps_and_other_users_pass_one_users_large_steps(
    renderer, tmp_path, ending
):
    gate = Gate(LARGE * 2, tmp_path)

    async def play():
        held = [
            asyncio.create_task(
                renderer.patch("heavy", Stretch(n, 0, [gate], ending), None)
            )
            for n in (1, 2, 3)
        ]
        await asyncio.to_thread(until, lambda: gate.arrivals)
        small = await Answer(renderer, 4).step(Text("Hi"), ending=COMPLETE)
        large = await Answer(renderer, 5).step(Text(LARGE * 2), ending=ending)
        waiting = [not task.done() for task in held]
        gate.open()
        await asyncio.wait_for(asyncio.gather(*held), PATIENCE)
        return small["status"], len(large["parts"]), waiting

    assert run(play()) == ("complete", 1, [True] * 3)


def test_equal_requests_for_a_page_share_one_render(renderer, tmp_path):
    gate = Gate(LARGE * 2, tmp_path)
    job = PageJob(1, 2, [gate], COMPLETE)
    with ThreadPoolExecutor(3) as reloads:
        pages = [reloads.submit(renderer.page, "alice", job) for _ in range(3)]
        until(lambda: gate.arrivals and all(page.running() for page in pages))
        gate.open()
    assert [page.result().parts[0][1] for page in pages] == [render(gate.text)] * 3
    assert gate.arrivals == 1


def start_view(answer_id, chars):
    views.patch(PatchJob(0, Stretch(answer_id, 0, [Text("x" * chars)])))


def has_view(answer_id):
    job = PatchJob(1, Stretch(answer_id, 1, [Text("x")]))
    return views.patch(job) is not Declined.NO_VIEW


def test_an_idle_view_is_dropped(monkeypatch):
    views.forget()
    start_view(1, 100)
    start_view(2, 100)
    later = time.monotonic() + limits.IDLE_VIEW_SECONDS + 1
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert list(map(has_view, (1, 2))) == [True, False]


def test_only_the_longest_answer_is_replayed_when_views_do_not_fit(monkeypatch):
    views.forget()
    monkeypatch.setattr(limits, "VIEW_CHARS", 400)
    lengths = {1: 100, 2: 100, 3: 150, 4: 100}
    for answer_id, chars in lengths.items():
        start_view(answer_id, chars)

    replayed = []
    for answer_id in [*lengths] * 3:
        if not has_view(answer_id):
            replayed.append(answer_id)
            start_view(answer_id, lengths[answer_id])
    assert replayed == [3, 3, 3]
