"""What one process can carry, against a bare relay.

python -m bench.load               every row
python -m bench.load cost idle     only these
python -m bench.load 10 25 200     so many answers at once, for sizing
"""

import argparse
import asyncio
import resource
from collections.abc import Callable, Coroutine

from bench.load import rows
from bench.paced_model import ANSWERS

ROWS: dict[str, Callable[[bool], Coroutine[None, None, None]]] = {
    row.__name__: row
    for row in (
        *(rows.cost, rows.full, rows.overload, rows.unlimited),
        *(rows.idle, rows.leak, rows.stop),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=ROWS, help=", ".join(ROWS))
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    if unknown := [r for r in options.rows if not (r in ROWS or r.isdecimal())]:
        parser.error(f"{unknown[0]} is not a number or one of {', '.join(ROWS)}.")
    if not ANSWERS.is_file():
        parser.error(f"{ANSWERS} is missing.")
    # An answer with a reader takes two sockets here, and two in the server.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8 * rows.IDLE_STREAMS), most))

    # A loop for each, since its threads keep their connections to that row's database.
    for name in options.rows:
        if name in ROWS:
            asyncio.run(ROWS[name](options.postgres))
        else:
            asyncio.run(rows.sizing(options.postgres, int(name)))


if __name__ == "__main__":
    main()
