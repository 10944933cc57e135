"""A chat that is set up once, and then started afresh for each run."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, StorageState

from bench.peers.meter import Meter
from bench.peers.products import Product
from bench.peers.report import Figures
from bench.peers.visit import FellBehindError, Visit
from bench.peers.workload import FAST, FIRST, USUAL
from tests.support.model import ModelServer


class Contender:
    def __init__(self, product: Product, browser: Browser, meter: Meter) -> None:
        """The first start makes the database and the account, and is not measured."""
        self.product, self._browser, self._meter = product, browser, meter
        self._signed_in: StorageState | None = None
        with product.running(), self._page() as page:
            product.first_visit(page, meter.url)
            self._signed_in = page.context.storage_state()
            self.version = product.version()

    def run(self, model: ModelServer, *, fast: bool) -> Figures:
        with self.product.running() as start_up:
            with self.visit() as visit:
                cold_page = visit.open()
                memory = self.product.resident_bytes()
                visit.ask(model, FIRST)  # both chats load code for their first answer
            with self.visit() as visit:
                visit.open()
                cost = visit.ask(model, USUAL)
            figures = {
                "server": cost.server_seconds,
                "main_thread": cost.main_thread_seconds,
                "long_tasks": cost.long_tasks,
                "last_token": cost.delays[-1],
                "bytes": cost.wire_bytes,
                "bytes_but_assets": cost.wire_bytes - cost.asset_bytes,
                "cold_page": cold_page,
                "start_up": start_up,
                "memory": memory,
            }
            if fast:
                figures["behind"] = self._furthest_behind(model)
        return figures

    @contextmanager
    def visit(self) -> Iterator[Visit]:
        """Signed in, with an empty cache."""
        with self._page() as page:
            yield Visit(self.product, page, self._meter)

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
