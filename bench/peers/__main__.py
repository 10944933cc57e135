"""Holdfast beside Open WebUI: python -m bench.peers [--open-webui EXECUTABLE]"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench import checkouts
from bench.peers import report
from bench.peers.contender import PARTS, Contender
from bench.peers.meter import Meter
from bench.peers.products import Holdfast, OpenWebUI, Product
from bench.peers.visit import chromium
from tests.support.model import ModelServer


def main() -> None:
    options = _options()
    parts = set(options.parts or PARTS)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(ModelServer())
        browser = stack.enter_context(chromium())

        def set_up(product: Product) -> Contender:
            contender = Contender(
                product, browser, stack.enter_context(Meter(product.port))
            )
            print(product.name, contender.version, flush=True)
            return contender

        holdfasts = {
            checkout.name: set_up(Holdfast(folder / str(number), model.url, checkout))
            for number, checkout in enumerate(checkouts.chosen(options))
        }
        peer = None
        if options.open_webui:
            peer = set_up(OpenWebUI(folder / "peer", model.url, options.open_webui))

        ours: dict[str, list[report.Figures]] = {name: [] for name in holdfasts}
        theirs: list[report.Figures] = []
        for number in range(options.runs):
            print(f"Run {number + 1} of {options.runs}", file=sys.stderr)
            for name, holdfast in holdfasts.items():
                ours[name].append(holdfast.run(model, parts))
            if peer:
                # The fast answer's target is no ratio, and it takes the peer a minute.
                theirs.append(peer.run(model, parts - {"fast"} if number else parts))

        print(f"Chromium {browser.version} with no GPU, {report.machine()}")
        for name, runs in ours.items():
            print(f"\n{report.table(name, runs, theirs)}")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.peers", description=__doc__)
    described = "; ".join(f"{name}: {about}" for name, about in PARTS.items())
    parser.add_argument("parts", nargs="*", help=f"{described}. Default: all")
    parser.add_argument("--open-webui", type=Path, help="without it, Holdfast alone")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    checkouts.add_against(parser)
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(PARTS)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.open_webui and not options.open_webui.is_file():
        parser.error("--open-webui must be the path of its open-webui command")
    return options


if __name__ == "__main__":
    main()
