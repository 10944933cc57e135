"""The tools of an MCP server, over streamable HTTP or stdio."""

import json
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from streaming import limits
from streaming.children.tether import tethered
from streaming.providers.http import is_loopback
from streaming.reasons import Reason, StreamError
from streaming.text import storable
from streaming.tools.base import Tool, ToolError, legal_name
from streaming.tools.own_loop import run_on_own_loop
from streaming.tools.wording import Failure, Omission

if TYPE_CHECKING:
    from mcp import Client


@dataclass(frozen=True, repr=False)  # its headers and environment hold keys
class McpServer:
    """Each call has a connection of its own, so no state passes between users."""

    name: str
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    command: str = ""
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    safe: Sequence[str] = ()  # its own claims about a tool count for nothing

    async def tools(self) -> list[Tool]:
        """This imports the library, so keep it off the event loop of the answers."""
        try:
            async with self._connected() as client:
                page = await client.list_tools()
                found = list(page.tools)
                while page.next_cursor and len(found) < limits.TOOLS_PER_SERVER:
                    page = await client.list_tools(cursor=page.next_cursor)
                    found += page.tools
        except Exception as error:
            raise StreamError(Reason.UPSTREAM_UNREACHABLE, _name_of(error)) from None
        return [
            Tool(
                legal_name(f"{self.name}__{tool.name}"),
                storable(tool.description or ""),
                tool.input_schema,
                is_safe=tool.name in self.safe,
                work=partial(self._call, tool.name),
            )
            for tool in found[: limits.TOOLS_PER_SERVER]
        ]

    async def _call(self, name: str, arguments: dict[str, Any]) -> str:
        # The library imports, loads certificates and checks a result without yielding.
        return await run_on_own_loop(self._connect_and_call(name, arguments))

    async def _connect_and_call(self, name: str, arguments: dict[str, Any]) -> str:
        result = None
        try:
            async with self._connected() as client:
                # Not the client's own `call_tool`, which may send a call again.
                result = await client.session.call_tool(name, arguments)
        except Exception as error:
            if result is None:  # a failure to hang up spoils nothing
                failure = Failure.SERVER_FAILED.format(error=_name_of(error))
                raise ToolError(failure) from None
        text = "\n".join(map(_text_of, result.content))
        if result.is_error:
            raise ToolError(text)
        if not text and result.structured_content is not None:
            return json.dumps(result.structured_content, ensure_ascii=False)
        return text

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator["Client"]:
        # Slow to load and large, and most sites have no MCP server.
        import httpx2
        from mcp import Client, StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        async with AsyncExitStack() as stack:
            if self.url:
                http = httpx2.AsyncClient(
                    headers=self.headers,
                    timeout=None,
                    trust_env=not is_loopback(self.url),
                )
                await stack.enter_async_context(http)
                transport = streamable_http_client(self.url, http_client=http)
            else:
                command, *args = tethered([self.command, *self.args])
                process = StdioServerParameters(
                    command=command, args=args, env=dict(self.env)
                )
                # Its own log may quote arguments, which ours never does.
                nowhere = stack.enter_context(open(os.devnull, "w"))  # noqa: ASYNC230, PTH123, SIM115
                transport = stdio_client(process, nowhere)
            yield await stack.enter_async_context(Client(transport))


def _text_of(block: Any) -> str:
    source = getattr(block, "resource", block)
    text: str = getattr(source, "text", None) or getattr(source, "uri", None) or ""
    if text or block.type == "text":
        return text
    return Omission.NOT_TEXT.format(kind=block.type)


def _name_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return type(error).__name__
