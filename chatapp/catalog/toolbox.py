"""The tools that the settings put on offer."""

from collections.abc import Collection
from functools import cache

from django.conf import settings

from chatapp.catalog.listing import Listing
from streaming import limits
from streaming.tools import builtin
from streaming.tools.base import Tool


def current() -> dict[str, Tool]:
    listed = (tool for listing in _listings() for tool in listing.items())
    return {tool.name: tool for tool in (*builtin.TOOLS, *listed)}


def picked(names: Collection[str]) -> dict[str, Tool]:
    """Those of a chat's tools that are still on offer."""
    return {name: tool for name, tool in current().items() if name in names}


def unreachable() -> list[str]:
    return [listing.name for listing in _listings() if listing.failure]


@cache
def _listings() -> list[Listing[Tool]]:
    return [
        Listing(server.name, server.tools, limits.TOOL_LIST_SECONDS)
        for server in settings.MCP_SERVERS
    ]
