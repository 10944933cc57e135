"""The tools on offer: our own, and those of the file's servers and the admins'."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache, lru_cache

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext

from chatapp import limits
from chatapp.catalog.listing import Listing
from chatapp.catalog.models import ToolServer
from streaming.tools import builtin
from streaming.tools.base import Tool
from streaming.tools.mcp_server import McpServer


class Toolbox:
    """One user's. Making it reads the database, and nothing else does."""

    def __init__(self, user_id: int) -> None:
        self._listings = dict(_added_for(user_id)) | _of_the_file()  # by prefix

    def current(self) -> dict[str, Tool]:
        """Those that are known now. No page waits for a server that may be slow."""
        for listing in self._listings.values():
            listing.refresh()
        listed = [tool for it in self._listings.values() for tool in it.last_good]
        # Servers "a" and "a__b" can give the same name, and a call must not go astray.
        uses = Counter(tool.name for tool in listed)
        return {t.name: t for t in (*builtin.TOOLS, *listed) if uses[t.name] < 2}

    def picked(self, names: Collection[str]) -> dict[str, Tool]:
        """Those of a chat's tools that are on offer. It waits for their servers."""
        for listing in self._refresh_listings_of(names):
            listing.wait()
        return self._known(names)

    async def picked_async(self, names: Collection[str]) -> dict[str, Tool]:
        """As `picked`, but it holds no thread, so a silent server delays no other."""
        for listing in self._refresh_listings_of(names):
            await asyncio.wrap_future(listing.refresh())
        return self._known(names)

    def unreachable(self) -> list[str]:
        return [it.name for it in self._listings.values() if not it.last_good]

    def _known(self, names: Collection[str]) -> dict[str, Tool]:
        return {name: tool for name, tool in self.current().items() if name in names}

    def _refresh_listings_of(self, names: Collection[str]) -> list[Listing[Tool]]:
        """All begin at once, so that the waits for them do not add up."""
        listings = [
            listing
            for prefix, listing in self._listings.items()
            if any(name.startswith(prefix[:55]) for name in names)  # less any mark
        ]
        for listing in listings:
            listing.refresh()
        return listings


def description(tool: Tool) -> str:
    """For the reader. Only our own tools have translations."""
    return gettext(tool.description) if tool in builtin.TOOLS else tool.description


def warm_up() -> None:
    for listing in _of_the_file().values():
        listing.refresh()


def listing_of(server: McpServer) -> Listing[Tool]:
    waits = limits.TOOL_LIST_SECONDS, (0, limits.TOOL_LIST_PAUSE_SECONDS)
    return Listing(server.name, server.tools, *waits)


@cache
def _of_the_file() -> dict[str, Listing[Tool]]:
    return {server.prefix: listing_of(server) for server in settings.MCP_SERVERS}


def _added_for(user_id: int) -> Iterator[tuple[str, Listing[Tool]]]:
    links = ToolServer.groups.through.objects.filter(toolserver=OuterRef("id"))
    is_member = Exists(links.filter(group__user=user_id))
    rows = ToolServer.objects.filter(
        Q(is_for_everyone=True) | is_member, is_enabled=True
    )
    for fields in rows.values_list("name", "url", "sealed_headers", "safe"):
        if found := _added(*fields):
            yield found


@lru_cache  # it remembers its list, until something about it is changed
def _added(
    name: str, url: str, sealed_headers: str, safe: str
) -> tuple[str, Listing[Tool]] | None:
    row = ToolServer(name=name, url=url, sealed_headers=sealed_headers, safe=safe)
    server = row.as_server()
    return (server.prefix, listing_of(server)) if server else None
