"""Each measurement, printed beside its target."""

import asyncio
import statistics
import time

from bench.load import sites, steady
from bench.load.sites import NO_LIMIT
from bench.paced_model import AT_ONCE, SILENT
from streaming.limits import Tuning

ADMITTED = Tuning().running_answers
IDLE_STREAMS, IN_A_ROW, STOPS = 1000, 2000, 30


async def cost(postgres: bool) -> None:
    print("CPU for a token, at 50 answers")
    bare = await _measure_relay()
    async with sites.holdfast(postgres) as site:
        await steady.start(site, 50)
        ours = await steady.measure(site)
    _show("Holdfast", ours)
    _judge("CPU against the relay's", ours.token_us / bare.token_us, 1.5, "times")
    _judge("Model to reader, p99", ours.p99_ms, 200, "ms")


async def api(postgres: bool) -> None:
    print("CPU for a token through the API, at 50 answers")
    bare = await _measure_relay()
    async with sites.api(postgres) as site:
        await steady.start(site, 50)
        ours = await steady.measure(site)
    _show("Holdfast", ours)
    _judge("CPU against the relay's", ours.token_us / bare.token_us, 1, "times")


async def full(postgres: bool) -> None:
    print(f"{ADMITTED} answers, all that it admits, and a page every second")
    async with sites.holdfast(postgres) as site:
        await steady.start(site, ADMITTED)
        figures = await _measure_with_pages(site)
    _judge("Model to reader, p99", figures.p99_ms, 300, "ms")


async def overload(postgres: bool, **settings: object) -> None:
    asked = 3 * ADMITTED
    print(f"{asked} answers asked for, with {settings or 'the default settings'}")
    async with sites.holdfast(postgres, **settings) as site:
        await steady.start(site, asked)
        _show("Refused", asked - len(site.answers))
        for _ in range(2):  # lag or memory that is not bounded would grow
            await _measure_with_pages(site)
        for question in site.model.calls:
            site.model.finish(question)
        _judge("Not whole", len(site.answers) - await site.count_whole(), 0)


async def unlimited(postgres: bool) -> None:
    await overload(postgres, **NO_LIMIT)


async def idle(postgres: bool) -> None:
    print(f"{IDLE_STREAMS:,} silent answers, each with a reader")
    patient = {"CHAT_IDLE_SECONDS": 3600}  # asking for so many can outlast the default
    async with sites.holdfast(postgres, **NO_LIMIT, **patient) as site:
        await steady.start(site, steady.ASKERS, SILENT)
        before = site.megabytes
        _show("Before", _holdings(site))
        await steady.start(site, IDLE_STREAMS, SILENT)
        _show("After", _holdings(site))
        _judge("Open streams that ended", sum(a.reader.done() for a in site.answers), 0)
        _judge("Each", (site.megabytes - before) * 1000 / IDLE_STREAMS, 150, "KB")


async def leak(postgres: bool) -> None:
    print(f"{IN_A_ROW:,} whole answers, {steady.ASKERS} at a time")
    async with sites.holdfast(postgres) as site:
        sizes = []

        async def answer(number: int) -> None:
            asked = await site.ask(f"{AT_ONCE} {number}")
            assert asked
            await asked.reader
            if (number + 1) % (IN_A_ROW // 8) == 0:
                sizes.append(site.megabytes)

        await steady.repeat(IN_A_ROW, answer)
        _show(f"MB after each {IN_A_ROW // 8}", ", ".join(f"{s:.1f}" for s in sizes))
        growth = (sizes[-1] - sizes[3]) * 1000 / (IN_A_ROW / 2)
        _show("Growth in the second half", f"{growth:.1f} KB an answer")
        _judge("Not whole", IN_A_ROW - await site.count_whole(), 0)


async def stop(postgres: bool) -> None:
    print("From Stop to the closing of a silent model's socket")
    async with sites.holdfast(postgres) as site:
        waits = []
        for _ in range(STOPS):
            answer = await site.ask(SILENT)
            assert answer
            await asyncio.sleep(0.2)
            started = time.monotonic()
            await site.fetch(f"POST /answers/{answer.id}/stop/", answer.user)
            waits.append(await site.model.hung_up_at.get() - started)
        _show(f"{STOPS} times", _spread(waits))


async def sizing(postgres: bool, answers: int) -> None:
    print(f"{answers} answers, and a page every second")
    async with sites.holdfast(postgres, **NO_LIMIT) as site:
        await steady.start(site, answers)
        await _measure_with_pages(site)


async def _measure_relay() -> steady.Figures:
    async with sites.relay() as relay:
        await steady.start(relay, 50)
        figures = await steady.measure(relay)
    _show("Bare relay", figures)
    return figures


async def _measure_with_pages(site: sites.Holdfast) -> steady.Figures:
    measuring, waits = asyncio.create_task(steady.measure(site)), []
    while not measuring.done():
        waits.append(await site.page_seconds())
        await asyncio.wait([measuring], timeout=1)
    figures = measuring.result()
    _show("Holdfast", figures)
    _show("Frames for a reader", f"{figures.frames / len(site.answers):.1f} a second")
    _show("A page", _spread(waits))
    return figures


def _holdings(site: sites.Holdfast) -> str:
    return (
        f"{site.megabytes:.0f} MB, {site.processes.root.num_threads()} threads, "
        f"{site.database_connections} database connections"
    )


def _spread(seconds: list[float]) -> str:
    median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
    return f"{median:.0f} ms (worst {worst:.0f} ms)"


def _judge(name: str, figure: float, most: float, unit: str = "") -> None:
    shown = f"{figure:.2f}" if 0 < figure < 10 and figure % 1 else f"{figure:.0f}"
    verdict = "met" if figure <= most else "MISSED"
    _show(name, f"{f'{shown} {unit}':16}at most {most}: {verdict}")


def _show(name: str, figure: object) -> None:
    print(f"  {name:28}{figure}", flush=True)
