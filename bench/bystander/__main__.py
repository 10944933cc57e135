"""What one user's heavy work does to another's answer.

Each row has a fresh server. It exits with 1 if either user's own action has failed.
"""

import argparse
import asyncio
import gc
import sys

import httpx

from bench import checkouts
from bench.bystander.rows import ROWS, Row, mcp_settings
from bench.bystander.watch import Bystander, Experience, MemoryWatch
from bench.stage import FailedError, fresh_stage

MOST_TIMES, MOST_MEGABYTES = 8, 400
_REST_SECONDS = 2  # and then until the short answer that is under way has ended

_LINE = "{:16}{:>7}  {:34}{:28}{:16}{:>8}"


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.bystander", description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS, help=", ".join(ROWS))
    checkouts.add_against(parser)
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(ROWS)}")
    gc.freeze()  # a long collection here would pass for a gap

    has_failed = False
    for checkout in checkouts.chosen(options):
        print(f"{checkout.name}: the bystander's worst during each row / at rest")
        gap, server = f"Gap, at most {MOST_TIMES} times", f"Under {MOST_MEGABYTES} MB"
        print(_LINE.format("", "Took", gap, "A 1 s answer", server, "Children"))
        for name in options.rows:
            try:
                asyncio.run(_measure(checkout, name, ROWS[name]))
            except* (FailedError, httpx.HTTPError, TimeoutError) as failures:
                has_failed = True
                print(f"{name:16}FAILED: {failures.exceptions}", flush=True)
    return int(has_failed)


async def _measure(checkout: checkouts.Checkout, name: str, row: Row) -> None:
    async with (
        mcp_settings(row) as settings,
        fresh_stage(checkout, **settings) as stage,
        MemoryWatch(stage.processes) as memory,
    ):
        bystander = Bystander(stage)
        action = await row(stage, stage.browser("heavy"))
        async with bystander.streaming():
            rest = await bystander.during(lambda: asyncio.sleep(_REST_SECONDS))
            busy = await bystander.during(action)
        _show(name, rest, busy, memory)


def _show(name: str, rest: Experience, busy: Experience, memory: MemoryWatch) -> None:
    times = busy.gap / rest.gap
    gap = f"{busy.gap * 1000:.0f} / {rest.gap * 1000:.0f} ms = {times:.1f}"
    answer = (
        f"{busy.answer:.2f} / {rest.answer:.2f} s = {busy.answer / rest.answer:.1f}"
    )
    megabytes = memory.server_bytes / 1e6
    print(
        _LINE.format(
            name,
            f"{busy.action:.1f} s",
            f"{gap}: {_verdict(times <= MOST_TIMES)}",
            answer,
            f"{megabytes:.0f}: {_verdict(megabytes < MOST_MEGABYTES)}",
            f"{memory.children_bytes / 1e6:.0f} MB",
        ),
        flush=True,
    )


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


if __name__ == "__main__":
    sys.exit(main())
