"""Asking SearXNG or Brave."""

import asyncio
import html
import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import httpx

from streaming import limits
from streaming.providers.http import is_loopback, read_text
from streaming.tools.base import ToolError
from streaming.tools.wording import Failure

# These are stored, so they stay.
SEARXNG, BRAVE = "searxng", "brave"
BRAVE_URL = "https://api.search.brave.com"


class Hit(NamedTuple):
    url: str
    title: str
    snippet: str
    date: str


@dataclass(frozen=True)
class Engine:
    kind: str
    url: str
    key: str = field(default="", repr=False)

    async def search(self, query: str) -> list[Hit]:
        """It loads certificates, so keep it off the loop of the answers."""
        words = query[: limits.QUERY_CHARS].split()[: limits.QUERY_WORDS]
        try:
            async with asyncio.timeout(limits.SEARCH_SECONDS):
                if self.kind == BRAVE:
                    results = await self._ask_brave(words)
                else:
                    results = await self._ask_searxng(words)
        except (httpx.HTTPError, TimeoutError) as error:
            raise _failed(type(error).__name__) from None
        if not isinstance(results, list):
            raise ToolError(Failure.SEARCH_UNREADABLE)
        hits = [_hit(result) for result in results if isinstance(result, dict)]
        by_url = {hit.url: hit for hit in hits if re.match(r"https?://", hit.url)}
        return list(by_url.values())[: limits.SEARCH_RESULTS]

    async def _ask_searxng(self, words: list[str]) -> Any:
        # It takes a word that starts with "!" as an order, such as to redirect.
        query = " ".join(word.lstrip("!") for word in words)
        reply = await self._get("/search", {"q": query, "format": "json"})
        if not reply.get("results") and (silent := reply.get("unresponsive_engines")):
            raise _failed(json.dumps(silent, ensure_ascii=False))
        return reply.get("results")

    async def _ask_brave(self, words: list[str]) -> Any:
        query = {"q": " ".join(words), "text_decorations": "false"}
        headers = {"X-Subscription-Token": self.key}
        web = (await self._get("/res/v1/web/search", query, headers)).get("web")
        return web.get("results") if isinstance(web, dict) else []

    async def _get(
        self, path: str, query: dict[str, str], headers: dict[str, str] | None = None
    ) -> dict[str, Any]:
        client = httpx.AsyncClient(
            headers={"Accept": "application/json", **(headers or {})},
            trust_env=not is_loopback(self.url),
            timeout=None,
        )
        url = self.url.rstrip("/") + path
        async with client, client.stream("GET", url, params=query) as response:
            if not response.is_success:
                raise self._refusal(response.status_code)
            body = await read_text(response, limits.SEARCH_REPLY_BYTES)
        try:
            reply = json.loads(body)
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            raise ToolError(Failure.SEARCH_UNREADABLE)
        return reply

    def _refusal(self, status: int) -> ToolError:
        if status == httpx.codes.TOO_MANY_REQUESTS:
            return ToolError(Failure.SEARCH_BUSY)
        if (self.kind, status) == (SEARXNG, httpx.codes.FORBIDDEN):
            return ToolError(Failure.SEARCH_NO_JSON)
        if self.kind == BRAVE and status in (401, 422):
            return ToolError(Failure.SEARCH_KEY.format(status=status))
        return _failed(f"HTTP {status}")


def _failed(error: str) -> ToolError:
    return ToolError(Failure.SEARCH_FAILED.format(error=error[: limits.PROBLEM_CHARS]))


def _hit(result: dict[str, Any]) -> Hit:
    def words(*names: str) -> str:
        given = (result[name] for name in names if isinstance(result.get(name), str))
        return " ".join(html.unescape(next(given, "")).split())

    return Hit(
        str(result.get("url")),
        words("title"),
        words("content", "description")[: limits.SNIPPET_CHARS],
        words("publishedDate", "page_age")[: len("2026-01-31")],
    )
