"""What one process can carry, against a bare relay.

python -m bench.load               every row
python -m bench.load cost idle     only these
python -m bench.load 10 25 200     so many answers at once, for sizing
python -m bench.load capacity      the most answers; with --against, another version's
"""

import argparse
import asyncio
import gc
import resource
from collections.abc import Callable, Coroutine

from bench import checkouts
from bench.load import capacity, rows
from bench.paced_model import ANSWERS

ROWS: dict[str, Callable[[bool], Coroutine[None, None, None]]] = {
    row.__name__: row
    for row in (
        *(rows.cost, rows.api, rows.full, rows.overload, rows.unlimited),
        *(rows.idle, rows.leak, rows.stop),
    )
}
NAMES = [*ROWS, "capacity"]
CAPACITY_TARGET = 2  # times that of release 0.1.0


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=NAMES, help=", ".join(NAMES))
    parser.add_argument("--postgres", action="store_true")
    checkouts.add_against(parser)
    options = parser.parse_args()
    if unknown := [r for r in options.rows if not (r in NAMES or r.isdecimal())]:
        parser.error(f"{unknown[0]} is not a number or one of {', '.join(NAMES)}.")
    if options.against and "capacity" not in options.rows:
        parser.error("--against is only for the capacity row.")
    if not ANSWERS.is_file():
        parser.error(f"{ANSWERS} is missing.")
    # An answer with a reader takes two sockets here, and two in the server.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8 * rows.IDLE_STREAMS), most))
    gc.freeze()  # a long collection here would pass for the server's lag

    # A loop for each, since its threads keep their connections to that row's database.
    for name in options.rows:
        if name in ROWS:
            asyncio.run(ROWS[name](options.postgres))
        elif name == "capacity":
            _compare_capacity(options.postgres, checkouts.chosen(options))
        else:
            asyncio.run(rows.sizing(options.postgres, int(name)))


def _compare_capacity(postgres: bool, versions: list[checkouts.Checkout]) -> None:
    ours, *others = (asyncio.run(capacity.search(postgres, each)) for each in versions)
    for theirs in filter(None, others):
        verdict = "met" if ours >= CAPACITY_TARGET * theirs else "MISSED"
        print(
            f"{ours / theirs:.2f} times as many; at least {CAPACITY_TARGET}: {verdict}"
        )


if __name__ == "__main__":
    main()
