"""The search engine, and MCP servers from a file in the form that other clients use."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from chatapp.config.environment import http_url, text
from streaming.tools.mcp_server import McpServer

_NAME = "CHAT_MCP_CONFIG"
_FIELDS = {
    "url": (str, "a string"),
    "command": (str, "a string"),
    "headers": (dict, "an object of strings"),
    "env": (dict, "an object of strings"),
    "args": (list, "a list of strings"),
    "safe": (list, "a list of tools' names"),
}


def search_url() -> str:
    return checked_search_url(url) if (url := text("CHAT_SEARCH_URL")) else ""


def checked_search_url(url: str) -> str:
    url = url.rstrip("/").removesuffix("/search")
    http_url("CHAT_SEARCH_URL", url, "http://localhost:8888")
    return url


def mcp_servers() -> list[McpServer]:
    if not (path := text(_NAME)):
        return []
    try:
        config = json.loads(Path(path).expanduser().read_bytes())
    except (OSError, ValueError) as error:
        raise ImproperlyConfigured(f"{_NAME} must name a JSON file: {error}") from None
    servers = config.get("mcpServers") if isinstance(config, dict) else None
    if not isinstance(servers, dict):
        raise ImproperlyConfigured(f'The {_NAME} file needs an object "mcpServers".')
    found = [_server(name, entry) for name, entry in servers.items()]
    prefixes = Counter(server.prefix for server in found)
    return [replace(it, has_namesake=prefixes[it.prefix] > 1) for it in found]


def _server(name: str, entry: Any) -> McpServer:
    place = f'In the {_NAME} file, "{name}"'
    if not isinstance(entry, dict) or ("url" in entry) == ("command" in entry):
        raise ImproperlyConfigured(f'{place} needs either "url" or "command".')
    if entry.pop("type", None) == "sse":
        raise ImproperlyConfigured(f"{place} must use streamable HTTP, not SSE.")
    for field, value in entry.items():
        if field not in _FIELDS:
            known = ", ".join(_FIELDS)
            raise ImproperlyConfigured(f'{place} has "{field}". It may have {known}.')
        kind, description = _FIELDS[field]
        members = value.values() if isinstance(value, dict) else value
        if not (isinstance(value, kind) and all(isinstance(m, str) for m in members)):
            raise ImproperlyConfigured(f'{place} needs {description} as "{field}".')
    if not entry.get("url", "http://").startswith(("http://", "https://")):
        raise ImproperlyConfigured(f'{place} needs an http or https "url".')
    return McpServer(name, **entry)
