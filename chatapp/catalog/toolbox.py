"""The tools that the settings put on offer."""

import asyncio
from collections.abc import Collection
from functools import cache

from django.conf import settings
from django.utils.translation import gettext

from chatapp import limits
from chatapp.catalog.listing import Listing
from streaming.tools import builtin
from streaming.tools.base import Tool, legal_name


def current() -> dict[str, Tool]:
    """Those that are known now. No page waits for a server that may be slow."""
    for listing in _listings():
        listing.refresh()
    listed = (tool for listing in _listings() for tool in listing.last_good)
    return {tool.name: tool for tool in (*builtin.TOOLS, *listed)}


def picked(names: Collection[str]) -> dict[str, Tool]:
    """Those of a chat's tools that are still on offer. This waits for their servers."""
    for listing in _refresh_listings_of(names):
        listing.wait()
    return _known(names)


async def picked_async(names: Collection[str]) -> dict[str, Tool]:
    """As `picked`, but it holds no thread, so a silent server delays nobody else."""
    for listing in _refresh_listings_of(names):
        await asyncio.wrap_future(listing.refresh())
    return _known(names)


def description(tool: Tool) -> str:
    """For the reader. Only our own tools have translations."""
    return gettext(tool.description) if tool in builtin.TOOLS else tool.description


def unreachable() -> list[str]:
    return [listing.name for listing in _listings() if not listing.last_good]


def _known(names: Collection[str]) -> dict[str, Tool]:
    return {name: tool for name, tool in current().items() if name in names}


def _refresh_listings_of(names: Collection[str]) -> list[Listing[Tool]]:
    """All begin at once, so that the waits for them do not add up."""
    listings = [
        listing
        for listing in _listings()
        if any(name.startswith(legal_name(f"{listing.name}__")) for name in names)
    ]
    for listing in listings:
        listing.refresh()
    return listings


@cache
def _listings() -> list[Listing[Tool]]:
    return [
        Listing(server.name, server.tools, limits.TOOL_LIST_SECONDS)
        for server in settings.MCP_SERVERS
    ]
