"""Simulate Holdfast's runtime under seeded faults, and check its promises.

It prints a report as JSON, and exits with 1 if the checker has found anything.
"""

import argparse
import gc
import json
import os
import sys
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import django


def main() -> int:
    _start_django()
    from bench.simulation.bugs import BUGS
    from bench.simulation.installation import Installation
    from bench.simulation.run import simulate

    args = _arguments(BUGS)
    plan = Installation(args.template), args.seed, args.faults, args.episode
    gc.freeze()  # so that the collection after each episode is quick
    if args.plant is None:
        report = simulate(*plan)
        print(json.dumps(report, indent=2))
        return 1 if report["findings"] else 0

    reports = {}
    for name in args.plant or BUGS:
        with BUGS[name]():
            reports[name] = simulate(*plan)
    print(json.dumps(reports, indent=2))
    return 1 if any(report["findings"] for report in reports.values()) else 0


def _start_django() -> None:
    """Before any import of the product's models. It touches no real installation."""
    with TemporaryDirectory() as folder:
        os.environ["CHAT_DATA_DIR"] = folder
        os.environ["DJANGO_SETTINGS_MODULE"] = "bench.simulation.settings"
        django.setup()


def _arguments(bugs: Collection[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.simulation", description=__doc__)
    option = parser.add_argument
    option("--seed", type=int, default=1)
    option("--faults", type=int, default=2000, help="at least; default: %(default)s")
    option("--episode", type=int, default=1, help="the one to begin with")
    option("--template", type=Path, help="an empty, migrated SQLite file to copy")
    option(
        "--plant",
        nargs="*",
        choices=bugs,
        metavar="BUG",
        help="make a run with each of these bugs, or of all: %(choices)s",
    )
    args = parser.parse_args()
    if min(args.faults, args.episode) < 1:
        parser.error("--faults and --episode start at 1")
    return args


if __name__ == "__main__":
    sys.exit(main())
