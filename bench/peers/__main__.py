"""Holdfast beside Open WebUI: python -m bench.peers [--open-webui EXECUTABLE]"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench.peers import report
from bench.peers.contender import Contender
from bench.peers.meter import Meter
from bench.peers.products import Holdfast, OpenWebUI, Product
from bench.peers.visit import chromium
from tests.support.model import ModelServer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--open-webui", type=Path, help="without it, Holdfast alone")
    parser.add_argument("--runs", type=int, default=3, help="default: %(default)s")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.open_webui and not options.open_webui.is_file():
        parser.error("--open-webui must be the path of its open-webui command")

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = stack.enter_context(ModelServer())
        browser = stack.enter_context(chromium())
        products: list[Product] = [Holdfast(folder / "ours", model.url)]
        if options.open_webui:
            products.append(OpenWebUI(folder / "peer", model.url, options.open_webui))
        contenders = [
            Contender(product, browser, stack.enter_context(Meter(product.port)))
            for product in products
        ]

        ours: list[report.Figures] = []
        theirs: list[report.Figures] = []
        for number in range(options.runs):
            print(f"Run {number + 1} of {options.runs}", file=sys.stderr)
            ours.append(contenders[0].run(model, fast=True))
            # The fast answer's target is no ratio, and it takes the peer a minute.
            theirs += [peer.run(model, fast=not number) for peer in contenders[1:]]

        versions = [f"{each.product.name} {each.version}" for each in contenders]
        print(*versions, f"Chromium {browser.version} with no GPU", sep=", ")
        print(report.machine(), report.table(ours, theirs), sep="\n\n")


if __name__ == "__main__":
    main()
