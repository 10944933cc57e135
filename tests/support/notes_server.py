"""A real MCP server. Usage: notes_server.py FOLDER [PORT], with no port for stdio."""

import sys
from pathlib import Path

import anyio
from mcp.server.mcpserver import MCPServer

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


if len(sys.argv) > 2:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
