"""A real MCP server. Usage: notes_server.py FOLDER [PORT], with no port for stdio."""

import os
import sys
from pathlib import Path
from typing import Annotated

import anyio
from mcp import MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, TextContent
from pydantic import Field

folder = Path(sys.argv[1])
server = MCPServer("notes")


def note(line):
    with (folder / "notes").open("a") as notes:
        print(line, file=notes)


@server.tool()
async def write(text: str, then_hang: bool = False) -> str:
    """Writes a note."""
    note(text)
    try:
        if then_hang:
            await anyio.sleep_forever()
    finally:
        (folder / "returned").touch()
    return f"Wrote {text}"


@server.tool()
def repeat(text: str, times: int = 1) -> str:
    """Says the text again."""
    return text * times


@server.tool()
def fail() -> str:
    """Never works."""
    raise RuntimeError("Out of ink")


if os.environ.get("NOTES_ODD_TOOLS"):

    @server.tool()
    def region(
        name: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})],
    ) -> str:
        return f"In {name}"

    @server.tool()
    def count() -> CallToolResult:
        summary = TextContent(type="text", text="Found two.")
        return CallToolResult(content=[summary], structured_content={"ids": [7, 9]})

    @server.tool()
    def refuse() -> str:
        raise MCPError(-32602, "There is no such repository.")

    @server.tool()
    def whoami(context: Context) -> str:
        return context.request_context.request.headers.get("Authorization", "nobody")

    server.tool("搜索")(lambda: f"Searched {folder.name}")
    server.tool("查询")(lambda: "Queried")


if len(sys.argv) > 2:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
