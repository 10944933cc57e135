"""What one process can carry: python -m bench.load [--postgres] [ANSWERS ...]"""

import argparse
import asyncio
import statistics
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bench.paced_model import MARK, SILENT, PacedModel
from bench.site import fresh_server
from tests.support.client import Client, Page, cookies_for
from tests.support.holdfast import Holdfast

WARM_UP_SECONDS, SECONDS = 5, 15
IDLE_STREAMS, STOPS = 500, 30


class Site:
    """A fresh server, its model, and a user who reads every answer."""

    def __init__(self, server: Holdfast, model: PacedModel) -> None:
        self.server, self.model = server, model
        self.user = Client(server.url, cookies_for("alice"))
        self.lags: list[float] = []
        self.readers: list[asyncio.Task[None]] = []

    async def ask(self, question: str) -> Page:
        page: Page = await asyncio.to_thread(self.user.send, question)
        self.readers.append(asyncio.create_task(self._read(page.answer.id)))
        return page

    async def _read(self, answer_id: int) -> None:
        reader, writer = await asyncio.open_connection(
            "127.0.0.1", self.server.port, limit=2**20
        )
        writer.write(
            f"GET /answers/{answer_id}/stream/?cursor=0 HTTP/1.0\r\n"
            "Host: localhost\r\n"
            f"Cookie: sessionid={self.user.http.cookies['sessionid']}\r\n\r\n".encode()
        )
        seen: set[bytes] = set()  # restyled text is sent again
        while line := await reader.readline():
            for mark in set(MARK.findall(line)) - seen:
                seen.add(mark)
                self.lags.append(time.monotonic() - self.model.marked_at[int(mark)])

    @property
    def cpu_seconds(self) -> float:
        return float(sum(self.server.usage.cpu_times()[:2]))

    @property
    def megabytes(self) -> float:
        return float(self.server.usage.memory_info().rss / 1e6)


@asynccontextmanager
async def fresh_site(postgres: bool) -> AsyncIterator[Site]:
    model = PacedModel()
    with fresh_server(
        postgres,
        CHAT_OPENAI_BASE_URL=await model.start(),
        CHAT_OPENAI_MODELS="paced",
        CHAT_RUNNING_ANSWERS=10_000,
        CHAT_STREAMS_PER_SESSION=10_000,
    ) as server:
        site = Site(server, model)
        yield site
        for reader in site.readers:
            reader.cancel()


async def carry(site: Site, answers: int) -> str:
    for _ in range(answers):
        await site.ask("Go on.")
    site.model.may_speak.set()
    await asyncio.sleep(WARM_UP_SECONDS)
    site.lags.clear()
    cpu, started = site.cpu_seconds, time.monotonic()
    await asyncio.sleep(SECONDS)
    cores = (site.cpu_seconds - cpu) / (time.monotonic() - started)
    lags = statistics.quantiles(site.lags, n=100)
    started = time.monotonic()
    await asyncio.to_thread(site.user.http.get, "/")
    return (
        f"{answers} answers: {cores:.2f} cores, {site.megabytes:.0f} MB, "
        f"model to reader {lags[49] * 1000:.0f} ms (p99 {lags[98] * 1000:.0f} ms), "
        f"a page in {(time.monotonic() - started) * 1000:.0f} ms"
    )


async def stop(site: Site) -> str:
    waits = []
    for _ in range(STOPS):
        page = await site.ask(SILENT)
        await asyncio.sleep(0.2)
        started = time.monotonic()
        await asyncio.to_thread(site.user.stop, page)
        waits.append((await site.model.hung_up_at.get() - started) * 1000)
    return (
        f"Stop to the silent model's socket closing: {statistics.median(waits):.0f} ms "
        f"(worst of {STOPS}: {max(waits):.0f} ms)"
    )


async def idle(site: Site) -> str:
    await site.ask(SILENT)
    await asyncio.sleep(WARM_UP_SECONDS)
    before = site.megabytes
    for _ in range(IDLE_STREAMS):
        await site.ask(SILENT)
    await asyncio.sleep(WARM_UP_SECONDS)
    return (
        f"{IDLE_STREAMS} silent answers, each with a reader: {before:.0f} MB and "
        f"{(site.megabytes - before) * 1000 / IDLE_STREAMS:.0f} KB each, "
        f"{site.server.usage.num_threads()} threads in all"
    )


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=int, nargs="*", default=[10, 25, 50, 100])
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    for answers in options.answers:
        async with fresh_site(options.postgres) as site:
            print(await carry(site, answers), flush=True)
    for measure in (stop, idle):
        async with fresh_site(options.postgres) as site:
            print(await measure(site), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
