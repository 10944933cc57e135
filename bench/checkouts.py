"""The versions of Holdfast that a benchmark compares."""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple


class Checkout(NamedTuple):
    name: str
    folder: Path

    @property
    def manage(self) -> list[str]:
        """Python looks beside a script first, so this runs the checkout's own code."""
        return [sys.executable, str(self.folder / "manage.py")]


THIS = Checkout("This checkout", Path(__file__).parents[1])


def add_against(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--against",
        type=_checkout,
        metavar="PATH",
        help="a checkout of an earlier version, to measure too with the same Python",
    )


def chosen(options: argparse.Namespace) -> list[Checkout]:
    return [THIS, options.against] if options.against else [THIS]


def _checkout(path: str) -> Checkout:
    if not Path(path, "manage.py").is_file():
        raise argparse.ArgumentTypeError(f"{path} has no manage.py")
    return Checkout(path, Path(path).resolve())
