"""The tools of an MCP server, over streamable HTTP or stdio."""

import json
import os
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from streaming import limits
from streaming.children.tether import tethered
from streaming.providers.http import is_loopback
from streaming.reasons import Reason, StreamError
from streaming.text import storable
from streaming.tools.base import Tool, ToolError, distinct_name, legal_name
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
    has_namesake: bool = False  # another's name is the same, once both are made legal

    @property
    def prefix(self) -> str:
        """How the names of its tools start."""
        name = distinct_name(self.name, 32) if self.has_namesake else self.name
        return legal_name(f"{name}__")

    async def tools(self) -> list[Tool]:
        """This imports the library, so keep it off the event loop of the answers."""
        try:
            async with self._connected() as client:
                found = await _list_tools(client)
        except Exception as error:
            cause = type(_first_cause(error)).__name__
            raise StreamError(Reason.UPSTREAM_UNREACHABLE, cause) from None
        plain = Counter(legal_name(self.prefix + tool.name) for tool in found)
        return [
            Tool(
                self._name_for(tool.name, plain),
                storable(tool.description or ""),
                tool.input_schema,
                is_safe=tool.name in self.safe,
                work=partial(self._call, tool.name),
            )
            for tool in found
        ]

    def _name_for(self, tool: str, plain: Counter[str]) -> str:
        """Chats store these, so only one that is ambiguous gets a mark of its own."""
        name = legal_name(self.prefix + tool)
        return name if plain[name] == 1 else distinct_name(self.prefix + tool)

    async def _call(self, name: str, arguments: dict[str, Any]) -> str:
        # The library imports, loads certificates and checks a result without yielding.
        return await run_on_own_loop(self._connect_and_call(name, arguments))

    async def _connect_and_call(self, name: str, arguments: dict[str, Any]) -> str:
        result, was_sent = None, False
        try:
            async with self._connected() as client:
                if self.url:  # the list says which arguments go into headers too
                    await _list_tools(client)
                was_sent = True
                # Not the client's own `call_tool`, which may send a call again.
                result = await client.session.call_tool(name, arguments)
        except Exception as error:
            if result is None:  # a failure to hang up spoils nothing
                raise ToolError(_failure(error, was_sent=was_sent)) from None
        text = "\n".join(map(_text_of, result.content))
        text = _with_structure(text, result.structured_content)
        if result.is_error:
            raise ToolError(text)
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
                    timeout=httpx2.Timeout(None, connect=limits.TOOL_CONNECT_SECONDS),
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


async def _list_tools(client: "Client") -> list[Any]:
    page = await client.list_tools()
    found = list(page.tools)
    while page.next_cursor and page.tools and len(found) < limits.TOOLS_PER_SERVER:
        page = await client.list_tools(cursor=page.next_cursor)
        found += page.tools
    return found[: limits.TOOLS_PER_SERVER]


def _with_structure(text: str, structure: Any) -> str:
    """Most servers say the same in both, and the model need not read that twice."""
    said: list[Any] = [text, text.split("\n")]
    with suppress(ValueError, RecursionError):
        said.append(json.loads(text))
    members = list(structure.values()) if isinstance(structure, dict) else []
    if structure is None or any(structure == it or members == [it] for it in said):
        return text
    return "\n".join(filter(None, [text, json.dumps(structure, ensure_ascii=False)]))


def _failure(error: BaseException, *, was_sent: bool) -> str:
    from mcp import MCPError
    from mcp.types import CONNECTION_CLOSED

    cause = _first_cause(error)
    if not was_sent:
        return Failure.SERVER_AWAY.format(error=type(cause).__name__)
    if isinstance(cause, MCPError) and cause.code != CONNECTION_CLOSED:
        return Failure.SERVER_SAID.format(message=cause.message)
    return Failure.SERVER_FAILED.format(error=type(cause).__name__)


def _text_of(block: Any) -> str:
    source = getattr(block, "resource", block)
    text: str = getattr(source, "text", None) or getattr(source, "uri", None) or ""
    if text or block.type == "text":
        return text
    return Omission.NOT_TEXT.format(kind=block.type)


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
