"""The first page load of a finished 200 KB answer, against that of a 20 KB one."""

import argparse
import asyncio
import statistics
import time
from typing import NamedTuple

import httpx

from bench import checkouts, texts
from bench.stage import Stage, fresh_stage, require

SMALL, LARGE = 20_000, 200_000
MOST_TIMES = 12
KINDS = {"fence": texts.fence, "list": texts.bullet_list, "table": texts.table}
_LAST_WORDS = "That is all of it."


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.opening", description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, help=", ".join(KINDS))
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    checkouts.add_against(parser)
    options = parser.parse_args()
    if unknown := [kind for kind in options.kinds if kind not in KINDS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(KINDS)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for checkout in checkouts.chosen(options):
        asyncio.run(_measure(checkout, options.kinds, options.runs))


async def _measure(checkout: checkouts.Checkout, kinds: list[str], runs: int) -> None:
    print(f"{checkout.name}: medians of {runs}, with the server's CPU in brackets")
    async with fresh_stage(checkout) as stage:
        http = stage.browser("reader")
        for kind in kinds:
            await _open(stage, http, KINDS[kind](SMALL))  # to warm the server
            costs: dict[int, list[Cost]] = {SMALL: [], LARGE: []}
            for size in (SMALL, LARGE) * runs:
                costs[size].append(await _open(stage, http, KINDS[kind](size)))
            _show(kind, _median(costs[SMALL]), _median(costs[LARGE]))


async def _open(stage: Stage, http: httpx.AsyncClient, text: str) -> Cost:
    tab = await stage.finished_chat(http, f"{text}\n{_LAST_WORDS}")
    stage.tables.rows("chat.Rendering").all().delete()  # in case the ending made one
    cpu, started = stage.processes.cpu_seconds(), time.monotonic()
    await tab.load()
    cost = Cost(time.monotonic() - started, stage.processes.cpu_seconds() - cpu)
    require(_LAST_WORDS in tab.html, "the page lacks the end of the answer")
    return cost


def _median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def _show(kind: str, small: Cost, large: Cost) -> None:
    times = large.seconds / small.seconds
    verdict = "met" if times <= MOST_TIMES else "MISSED"
    print(
        f"  {kind:6}20 KB {small.seconds:.2f} s ({small.cpu_seconds:.2f}), "
        f"200 KB {large.seconds:.2f} s ({large.cpu_seconds:.2f}): "
        f"{times:.1f} times; at most {MOST_TIMES}: {verdict}",
        flush=True,
    )


if __name__ == "__main__":
    main()
