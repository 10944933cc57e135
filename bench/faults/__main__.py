"""Inject faults into a running Holdfast, and check that it keeps its promises.

It prints a report as JSON, and exits with 1 if the checker has found anything.
"""

import argparse
import json
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.faults.injector import NEED_SERVICES, WEIGHTS, plan
from bench.faults.run import Run


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.faults", description=__doc__)
    option = parser.add_argument
    option("--seed", type=int, default=1)
    option("--faults", type=int, default=100, help="default: %(default)s")
    option("--sqlite", action="store_true", help="one process, with no Redis")
    option("--only", nargs="+", choices=WEIGHTS, metavar="KIND", help="%(choices)s")
    option("--broken", action="store_true", help="a server that sends, then commits")
    option("--busy", action="store_true", help="other work may stall the server")
    option("--keep", type=Path, metavar="FOLDER", help="a new folder for the logs")
    args = parser.parse_args()

    kinds = set(args.only or WEIGHTS) - (NEED_SERVICES if args.sqlite else set())
    if args.faults < 1 or not kinds:
        parser.error("that leaves no fault to inject")
    if args.keep and args.keep.exists():
        parser.error(f"{args.keep} exists already")

    # As for Ctrl-C, so that no process is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = args.keep or Path(stack.enter_context(TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        run = Run(stack, folder.resolve(), args.seed, args.sqlite)
        faults = plan(args.seed, args.faults, kinds)
        report = run.perform(faults, broken=args.broken, is_timed=not args.busy)
    print(json.dumps(report, indent=2, ensure_ascii=False))
    return 1 if report["findings"] else 0


if __name__ == "__main__":
    sys.exit(main())
