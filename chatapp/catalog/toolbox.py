"""The tools that the settings put on offer."""

from collections.abc import Collection
from functools import cache

from django.conf import settings
from django.utils.translation import gettext

from chatapp.catalog.listing import Listing
from streaming import limits
from streaming.tools import builtin
from streaming.tools.base import Tool, legal_name


def current() -> dict[str, Tool]:
    """Those that are known now. No page waits for a server that may be slow."""
    listed = (tool for listing in _listings() for tool in listing.items(wait=False))
    return {tool.name: tool for tool in (*builtin.TOOLS, *listed)}


def picked(names: Collection[str]) -> dict[str, Tool]:
    """Those of a chat's tools that are still on offer. This waits for their servers."""
    for listing in _listings():
        if any(name.startswith(legal_name(f"{listing.name}__")) for name in names):
            listing.items()
    return {name: tool for name, tool in current().items() if name in names}


def description(tool: Tool) -> str:
    """For the reader. Only our own tools have translations."""
    return gettext(tool.description) if tool in builtin.TOOLS else tool.description


def unreachable() -> list[str]:
    return [listing.name for listing in _listings() if not listing.last_good]


@cache
def _listings() -> list[Listing[Tool]]:
    return [
        Listing(server.name, server.tools, limits.TOOL_LIST_SECONDS)
        for server in settings.MCP_SERVERS
    ]
