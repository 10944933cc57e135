"""Measuring a server while all its answers stream."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from bench.load.sites import Site

WARM_UP_SECONDS, SECONDS = 20, 15
ASKERS = 4  # at once


class Figures(NamedTuple):
    cores: float
    token_us: float
    median_ms: float  # from the model to a reader
    p99_ms: float
    frames: float  # a second, for all readers together
    megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.cores:.2f} cores, {self.token_us:.0f} µs a token, "
            f"{self.megabytes:.0f} MB, "
            f"lag {self.median_ms:.0f} ms (p99 {self.p99_ms:.0f} ms)"
        )


async def repeat(times: int, step: Callable[[int], Awaitable[object]]) -> None:
    numbers = iter(range(times))

    async def asker() -> None:
        for number in numbers:
            await step(number)

    await asyncio.gather(*(asker() for _ in range(ASKERS)))


async def start(site: Site, answers: int, question: str = "Go on.") -> None:
    await repeat(answers, partial(_ask, site, question))
    site.model.may_speak.set()
    await asyncio.sleep(WARM_UP_SECONDS)


async def _ask(site: Site, question: str, number: int) -> None:
    await site.ask(f"{question} {number}")


async def measure(site: Site) -> Figures:
    audience, started = site.audience, time.monotonic()
    audience.lags.clear()
    cpu, tokens, frames = site.cpu_seconds, site.model.tokens, audience.frames
    await asyncio.sleep(SECONDS)
    cpu, seconds = site.cpu_seconds - cpu, time.monotonic() - started
    lags = statistics.quantiles(audience.lags, n=100)
    return Figures(
        cores=cpu / seconds,
        token_us=cpu / (site.model.tokens - tokens) * 1e6,
        median_ms=lags[49] * 1000,
        p99_ms=lags[98] * 1000,
        frames=(audience.frames - frames) / seconds,
        megabytes=site.megabytes,
    )
