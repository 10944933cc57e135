"""The most answers that one process carries, found by a search on one server."""

import asyncio
import math

from bench.checkouts import Checkout
from bench.load import sites, steady
from bench.mock_model import TOKENS_PER_SECOND

P99_MS = 300

_FIRST_TRY = 40
_GROWTH = 1.5  # from one try to the next, until one fails
_PRECISION = 0.07  # it ends once a success and a failure are this close
_WARM_UP_SECONDS, _SETTLE_SECONDS, _SECONDS = 12, 2, 6
_LEAST_PACE = 0.98  # of the tokens that the model should have sent


async def search(postgres: bool, checkout: Checkout) -> int:
    print(f"{checkout.name}: answers carried at p99 {P99_MS} ms", flush=True)
    async with sites.holdfast(postgres, checkout, **sites.NO_LIMIT) as site:
        await steady.start(site, _FIRST_TRY, seconds=_WARM_UP_SECONDS)
        crowd = _Crowd(site)
        carried, too_many, answers = 0, math.inf, _FIRST_TRY
        while too_many - carried > max(1, carried * _PRECISION):
            await crowd.resize(answers)
            if await crowd.is_carried():
                carried = answers
            else:
                too_many = answers
            is_bracketed = math.isfinite(too_many)
            answers = int(
                (carried + too_many) / 2 if is_bracketed else carried * _GROWTH
            )
    print(f"  It carries {carried}.")
    return carried


class _Crowd:
    """The answers that are running, oldest first."""

    def __init__(self, site: sites.Holdfast) -> None:
        self._site = site
        self._running = list(site.answers)

    async def resize(self, size: int) -> None:
        site, leaving = self._site, self._running[size:]
        del self._running[size:]
        # With the model quiet, the server works off what an overload has left.
        site.model.may_speak = False
        for answer in leaving:
            site.model.finish(answer.question)
        await asyncio.gather(*(answer.reader for answer in leaving))
        await steady.repeat(size - len(self._running), self._join)
        site.model.may_speak = True
        await asyncio.sleep(_SETTLE_SECONDS)

    async def is_carried(self) -> bool:
        """A near miss has a second chance, since one stall spoils so short a window."""
        figures = await self._measure()
        if figures.median_ms <= P99_MS < figures.p99_ms:
            figures = await self._measure()
        if figures.tokens < len(self._running) * TOKENS_PER_SECOND * _LEAST_PACE:
            print("  The mock model fell behind, so that does not count.")
            return False
        if any(answer.reader.done() for answer in self._running):
            raise RuntimeError("A stream ended while its model was speaking.")
        return figures.p99_ms <= P99_MS

    async def _measure(self) -> steady.Figures:
        figures = await steady.measure(self._site, _SECONDS)
        print(f"  {len(self._running):4} answers: {figures}", flush=True)
        return figures

    async def _join(self, number: int) -> None:
        answer = await self._site.ask(f"Join {len(self._site.answers)}, {number}.")
        assert answer
        self._running.append(answer)
