"""Our own `web_search` and `read_page`, for a model whose provider has no search."""

import asyncio
import logging
from dataclasses import dataclass
from typing import Any

from chatapp.attachments import formats, reading
from chatapp.catalog.searching import READ_PAGE, WEB_SEARCH
from chatapp.chat import web_trail
from chatapp.live.database import Database
from streaming.children.pool import Pool
from streaming.deltas import Source
from streaming.tools.base import Result, Tool, ToolError
from streaming.tools.own_loop import run_on_own_loop
from streaming.tools.wording import Failure
from streaming.web import results
from streaming.web.engines import Engine

logger = logging.getLogger(__name__)

_SEARCHES = (
    "Searches the web. Use it for anything recent, or that you are unsure of. "
    "It gives numbered results, each with a few lines of its page."
)
_QUERY = {
    "type": "object",
    "properties": {"query": {"type": "string", "pattern": r"\S"}},
    "required": ["query"],
}
_READS = (
    "Reads a web page or PDF. The address must be one that the user wrote or that a "
    "search returned, exactly as it stands there."
)
_ADDRESS = {
    "type": "object",
    "properties": {
        "url": {"type": "string"},
        "start": {"type": "integer", "minimum": 0, "description": "To read on."},
    },
    "required": ["url"],
}

_pool = Pool("web pages", reading.BOUNDS)


@dataclass(frozen=True)
class WebTools:
    """For one answer."""

    engine: Engine
    database: Database
    answer_id: int
    owner_id: int

    def tools(self) -> list[Tool]:
        return [
            Tool(WEB_SEARCH, _SEARCHES, _QUERY, is_safe=True, work=self._search),
            Tool(READ_PAGE, _READS, _ADDRESS, is_safe=True, work=self._read),
        ]

    async def _search(self, arguments: dict[str, Any]) -> Result:
        hits = await run_on_own_loop(self.engine.search(arguments["query"]))
        return results.of_search(hits, await self._known())

    async def _read(self, arguments: dict[str, Any]) -> Result:
        url = await self.database.run_with_retry(
            web_trail.allowed_address, self.answer_id, arguments["url"]
        )
        if url is None:
            raise ToolError(Failure.PAGE_UNKNOWN)
        title, text = await self._words_of(await run_on_own_loop(_download(url)))
        if not text:
            raise ToolError(Failure.PAGE_UNREADABLE)
        start = int(arguments.get("start", 0))
        return results.of_page(url, title, text, start, await self._known())

    async def _words_of(self, download: tuple[bytes, str, str]) -> tuple[str, str]:
        read = _pool.submit(self.owner_id, formats.read_web_page, *download)
        try:
            return await asyncio.wrap_future(read)
        except Exception as error:  # its message may quote the page
            logger.error(
                "a page's reader failed", extra={"error": type(error).__name__}
            )
            return "", ""

    async def _known(self) -> list[Source]:
        found_before = web_trail.found_before
        return await self.database.run_with_retry(found_before, self.answer_id)


async def _download(url: str) -> tuple[bytes, str, str]:
    from streaming.web.download import download

    return await download(url)
