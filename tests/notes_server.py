"""A small MCP server for the tests to start."""

import os

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import EmbeddedResource, ResourceLink, TextResourceContents, ToolAnnotations

server = MCPServer("notes")
READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
notes = []


@server.tool(annotations=READ_ONLY)
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def save(text: str) -> list[str]:
    """Save a note."""
    notes.append(text)
    return notes


@server.tool(annotations=READ_ONLY)
def about() -> dict[str, str]:
    return {"pid": str(os.getpid()), "seen": os.environ.get("NOTES_LOGIN", ""), "other": os.environ.get("OTHER", "")}


@server.tool(annotations=READ_ONLY)
async def misbehave(how: str) -> str:
    if how == "hang":
        await anyio.sleep_forever()
    if how == "die":
        os._exit(1)
    raise ToolError(f"Refused for {os.environ['NOTES_LOGIN']}")


@server.tool(annotations=READ_ONLY, structured_output=False)
def download():
    file = EmbeddedResource(resource=TextResourceContents(uri="repo://a.md", text="Backups last 35 days."))
    return ["successfully downloaded text file", file, ResourceLink(name="b.md", uri="repo://b.md")]


if __name__ == "__main__":
    server.run()
