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
    cores: float  # the server's, with its children
    own_cores: float  # the mock model's and the readers'
    token_us: float
    median_ms: float  # from the model to a reader
    p99_ms: float
    tokens: float  # a second, from the model
    frames: float  # a second, for all readers together
    megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.cores:.2f} cores, {self.token_us:.0f} µs a token, "
            f"{self.megabytes:.0f} MB, "
            f"lag {self.median_ms:.0f} ms (p99 {self.p99_ms:.0f} ms); "
            f"model and readers {self.own_cores:.2f} cores"
        )


async def repeat(times: int, step: Callable[[int], Awaitable[object]]) -> None:
    numbers = iter(range(times))

    async def asker() -> None:
        for number in numbers:
            await step(number)

    await asyncio.gather(*(asker() for _ in range(ASKERS)))


async def start(
    site: Site, answers: int, question: str = "Go on.", seconds: float = WARM_UP_SECONDS
) -> None:
    await repeat(answers, partial(_ask, site, question))
    site.model.may_speak = True
    await asyncio.sleep(seconds)


async def _ask(site: Site, question: str, number: int) -> None:
    await site.ask(f"{question} {number}")


async def measure(site: Site, seconds: float = SECONDS) -> Figures:
    audience, started = site.audience, time.monotonic()
    audience.lags.clear()
    tokens, frames = site.model.tokens, audience.frames
    cpu, own_cpu = site.processes.cpu_seconds(), time.process_time()
    await asyncio.sleep(seconds)
    tokens, seconds = site.model.tokens - tokens, time.monotonic() - started
    cpu, own_cpu = site.processes.cpu_seconds() - cpu, time.process_time() - own_cpu
    # If next to nothing arrived, the lag is at least as long as the wait.
    arrived = audience.lags if len(audience.lags) > 1 else [seconds, seconds]
    lags = statistics.quantiles(arrived, n=100, method="inclusive")
    return Figures(
        cores=cpu / seconds,
        own_cores=own_cpu / seconds,
        token_us=cpu / tokens * 1e6,
        median_ms=lags[49] * 1000,
        p99_ms=lags[98] * 1000,
        tokens=tokens / seconds,
        frames=(audience.frames - frames) / seconds,
        megabytes=site.megabytes,
    )
