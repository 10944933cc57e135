"""A chat that is set up once, and then started afresh for each run."""

import math
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, StorageState

from bench.peers.meter import Meter
from bench.peers.products import Product
from bench.peers.report import Figures
from bench.peers.visit import FellBehindError, Visit
from bench.peers.workload import FAST, FIRST, USUAL
from tests.support.model import ModelServer

PARTS = {
    "idle": "start-up, the cold page and memory, which every run measures",
    "answer": "the cost of a 20 KB answer",
    "fast": "100 KB at 1,000 tokens a second",
}


class Contender:
    def __init__(self, product: Product, browser: Browser, meter: Meter) -> None:
        """The first start makes the database and the account, and is not measured."""
        self.product, self._browser, self._meter = product, browser, meter
        self._signed_in: StorageState | None = None
        with product.running(), self._page() as page:
            product.first_visit(page, meter.url)
            self._signed_in = page.context.storage_state()
            self.version = product.version()
        self._as_set_up = shutil.copytree(product.folder, f"{product.folder}-as-set-up")

    def run(self, model: ModelServer, parts: Collection[str]) -> Figures:
        """The figures of an idle server, and those of the chosen `PARTS`."""
        # With an earlier run's answers left to index, a server would not be idle.
        shutil.rmtree(self.product.folder)
        shutil.copytree(self._as_set_up, self.product.folder)
        with self.product.running() as start_up:
            figures = {"start_up": start_up}
            with self.visit() as visit:
                figures["cold_page"] = visit.open()
                figures["memory"] = self.product.processes.resident_bytes()
                visit.ask(model, FIRST)  # both chats load code for their first answer
            if "answer" in parts:
                figures |= self._cost_of_an_answer(model)
            figures["memory_later"] = self.product.processes.resident_bytes()
            if "fast" in parts:
                figures["behind"] = self._furthest_behind(model)
        return figures

    @contextmanager
    def visit(self) -> Iterator[Visit]:
        """Signed in, with an empty cache."""
        with self._page() as page:
            yield Visit(self.product, page, self._meter)

    def _cost_of_an_answer(self, model: ModelServer) -> Figures:
        with self.visit() as visit:
            visit.open()
            cost = visit.ask(model, USUAL)
        return {
            "server": cost.server_seconds,
            "main_thread": cost.main_thread_seconds,
            "long_tasks": cost.long_tasks,
            "last_token": cost.delays[-1],
            "bytes": cost.wire_bytes,
            "bytes_but_assets": cost.wire_bytes - cost.asset_bytes,
        }

    def _furthest_behind(self, model: ModelServer) -> float:
        with self.visit() as visit:
            visit.open()
            try:
                return max(visit.ask(model, FAST).delays)
            except FellBehindError:
                return math.inf

    @contextmanager
    def _page(self) -> Iterator[Page]:
        with self._browser.new_context(
            viewport={"width": 1280, "height": 800},
            reduced_motion="no-preference",
            storage_state=self._signed_in,
        ) as profile:
            yield profile.new_page()
