"""The tools on offer: our own, and those of the file's servers and the admins'."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext, gettext_noop

from chatapp import limits
from chatapp.catalog.listing import Listing
from chatapp.catalog.models import ToolServer
from streaming.tools import builtin
from streaming.tools.base import Tool
from streaming.tools.mcp_server import McpServer

_LABELS = {
    "current_time": gettext_noop("Clock"),
    "calculator": gettext_noop("Calculator"),
}


class Switch(NamedTuple):
    """For one of our own tools, or for all of a server's."""

    value: str  # which chats store: the tool's name, or the server's prefix
    label: str
    description: str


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
        """What these switches and names stand for. It waits for their servers."""
        for listing in self._refresh_listings_of(names):
            listing.wait()
        return self._known(names)

    async def picked_async(self, names: Collection[str]) -> dict[str, Tool]:
        """As `picked`, but it holds no thread, so a silent server delays no other."""
        for listing in self._refresh_listings_of(names):
            await asyncio.wrap_future(listing.refresh())
        return self._known(names)

    def lacks_any(self, names: Collection[str]) -> bool:
        servers = {prefix for prefix, it in self._listings.items() if it.last_good}
        return not set(names) <= servers | self._known(names).keys()

    def switches(self) -> list[Switch]:
        self.current()
        own = [
            Switch(tool.name, gettext(_LABELS[tool.name]), gettext(tool.description))
            for tool in builtin.TOOLS
        ]
        return own + [
            Switch(prefix, listing.name, _summary(prefix, listing.last_good))
            for prefix, listing in self._listings.items()
        ]

    def _known(self, names: Collection[str]) -> dict[str, Tool]:
        servers = [it for prefix, it in self._listings.items() if prefix in names]
        wanted = {*names, *(tool.name for it in servers for tool in it.last_good)}
        return {name: tool for name, tool in self.current().items() if name in wanted}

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


def _summary(prefix: str, tools: Sequence[Tool]) -> str:
    if not tools:
        return gettext("This server has not answered.")
    names = ", ".join(tool.name.removeprefix(prefix) for tool in tools)
    asks = not all(tool.is_safe for tool in tools)
    return gettext("Asks you first.") + f" {names}" if asks else names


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
