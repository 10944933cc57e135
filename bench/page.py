"""What a long chat costs the browser: python -m bench.page"""

import logging
import statistics
import tempfile
from pathlib import Path

from bench.peers.contender import Contender
from bench.peers.meter import Meter
from bench.peers.products import Holdfast
from bench.peers.visit import chromium
from bench.peers.workload import USUAL
from chatapp.config.storage import SQLITE_FILE
from tests.support.databases import connected_to
from tests.support.history import long_chat
from tests.support.model import ModelServer

LENGTHS, RUNS = (2, 500), 3


def main() -> None:
    logging.disable(logging.INFO)  # each earlier answer would log its ending
    seconds: dict[int, list[float]] = {length: [] for length in LENGTHS}
    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer() as model,
        chromium() as browser,
    ):
        product = Holdfast(Path(folder) / "ours", model.url)
        database = f"sqlite:///{product.folder}/data/{SQLITE_FILE}"
        with Meter(product.port) as meter, connected_to(database):
            holdfast = Contender(product, browser, meter)
            with product.running():
                for length in LENGTHS * RUNS:
                    with holdfast.visit() as visit:
                        visit.open(long_chat(length).get_absolute_url())
                        cost = visit.ask(model, USUAL)
                    seconds[length].append(cost.main_thread_seconds)
    for length, runs in seconds.items():
        print(f"Main thread after {length} messages: {statistics.median(runs):.2f} s")


if __name__ == "__main__":
    main()
