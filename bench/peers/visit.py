"""One browser profile's visit to a chat, measured in the same way whichever it is."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from bench.peers.meter import Meter
from bench.peers.products import Product
from bench.peers.workload import MARK, Workload
from tests.support.model import ModelServer

QUIET_SECONDS = 1.5

_WATCH = Path(__file__).with_name("watch.js").read_text()
_ASSET_BYTES = """() => performance.getEntriesByType("resource")
    .filter(entry => !["fetch", "xmlhttprequest"].includes(entry.initiatorType))
    .reduce((sum, entry) => sum + entry.transferSize, 0)"""


@contextmanager
def chromium() -> Iterator[Browser]:
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    found = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=found,
            args=["--disable-gpu", only_loopback],
        )


class FellBehindError(Exception):
    pass


@dataclass
class Cost:
    """Of one answer, from Enter until the page has it all and the wire is quiet."""

    server_seconds: float
    main_thread_seconds: float
    long_tasks: int
    wire_bytes: int
    asset_bytes: int  # scripts, styles, fonts and images that were loaded late
    delays: list[float]  # from the model to the screen, for each mark


class Visit:
    def __init__(self, product: Product, page: Page, meter: Meter) -> None:
        self._product, self._page, self._meter = product, page, meter
        self._tools = page.context.new_cdp_session(page)

    def open(self, path: str = "/") -> int:
        """Returns the bytes that it took."""
        before = self._meter.total
        self._page.goto(self._meter.url + path)
        self._page.wait_for_selector(self._product.composer)
        self._until_quiet()
        return self._meter.total - before

    def ask(self, model: ModelServer, workload: Workload) -> Cost:
        page, product = self._page, self._product
        page.fill(product.composer, "Write at length")
        page.wait_for_function("() => true")  # its first use is a long task of its own
        self._until_quiet()
        watch = page.evaluate_handle(_WATCH, MARK.pattern)
        self._tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        cpu = product.processes.cpu_seconds()
        busy, sent = self._busy_seconds(), self._meter.total

        page.keyboard.press("Enter")
        left_at = workload.recite(model.next_call())
        try:
            page.wait_for_function(
                "([watch, last]) => last in watch.shownAt",
                arg=[watch, [*left_at][-1]],
                polling=250,  # by default it would ask for a frame each time
                timeout=workload.patience_seconds * 1000,
            )
        except PlaywrightTimeoutError:
            raise FellBehindError(f"{product.name} did not show the end") from None
        self._until_quiet()

        seen = watch.json_value()
        cost = Cost(
            server_seconds=product.processes.cpu_seconds() - cpu,
            main_thread_seconds=self._busy_seconds() - busy,
            long_tasks=seen["longTasks"],
            wire_bytes=self._meter.total - sent,
            asset_bytes=page.evaluate(_ASSET_BYTES),
            delays=[seen["shownAt"][mark] - at for mark, at in left_at.items()],
        )
        self._tools.send("Performance.disable")
        workload.check(page.locator(product.answer).last.text_content() or "")
        return cost

    def _busy_seconds(self) -> float:
        metrics = self._tools.send("Performance.getMetrics")["metrics"]
        return next(float(m["value"]) for m in metrics if m["name"] == "TaskDuration")

    def _until_quiet(self) -> None:
        total, since = self._meter.total, time.monotonic()
        while time.monotonic() - since < QUIET_SECONDS:
            self._page.wait_for_timeout(50)
            if self._meter.total != total:
                total, since = self._meter.total, time.monotonic()
