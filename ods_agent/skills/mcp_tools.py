"""The tools of MCP servers, as skills. Only a server in the settings makes anything import this."""

import asyncio
import atexit
import logging
import math
import re
import tempfile
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import anyio
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.types import CONNECTION_CLOSED, INVALID_PARAMS, REQUEST_TIMEOUT, CallToolResult, ContentBlock, Tool

from ods_agent.core.config.settings import McpServer
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import shorten
from ods_agent.core.threads import finish, start, time_left
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill

_CLOSING_SECONDS = 10  # the library gives a server a few seconds to leave, and then kills it
_KINDS = {
    REQUEST_TIMEOUT: ErrorKind.TIMEOUT,
    CONNECTION_CLOSED: ErrorKind.UNAVAILABLE,
    INVALID_PARAMS: ErrorKind.INVALID_INPUT,
}

# Or the library would print a traceback for each stray line that a server writes.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class _ServerProcess:
    """One server process, held open by an event loop on a background thread."""

    def __init__(self, name: str, server: McpServer) -> None:
        self._name, self._server = name, server
        self.tools: Future[list[Tool]] = Future()
        self.closed = False
        self._ended = start(self._keep)
        atexit.register(self._close_and_wait)

    def call(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        finish(self.tools)
        seconds = min(self._server.timeout, time_left())
        request = asyncio.wait_for(self._client.call_tool(tool, arguments), seconds)
        try:
            return finish(asyncio.run_coroutine_threadsafe(request, self._loop))
        except TimeoutError:
            message = f"The MCP server {self._name} did not answer in {seconds:g} s."
            raise OdsError(ErrorKind.TIMEOUT, f"{message} Raise mcp_servers.{self._name}.timeout.") from None
        except RuntimeError as error:  # its result does not fit the schema that it declared
            raise OdsError(
                ErrorKind.UNREADABLE, f"The MCP server {self._name} failed: {shorten(str(error), 200)}"
            ) from None
        except MCPError as error:
            self.closed |= error.code == CONNECTION_CLOSED
            kind = _KINDS.get(error.code, ErrorKind.INTERNAL)
            raise OdsError(kind, f"The MCP server {self._name} failed: {error.message}") from None

    def _close_and_wait(self) -> None:
        with suppress(AttributeError, RuntimeError):  # its loop has not begun, or has ended
            self._loop.call_soon_threadsafe(self._scope.cancel)
        wait([self._ended], _CLOSING_SECONDS)

    def _keep(self) -> None:
        kind, problem = ErrorKind.TIMEOUT, f"It did not start in {self._server.timeout:g} s."
        try:
            with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
                try:
                    asyncio.run(self._hold(log))
                except OSError:
                    raise
                except Exception:
                    log.seek(0)
                    last_words = log.read().strip().rpartition("\n")[2]
                    kind, problem = ErrorKind.UNAVAILABLE, f"It failed while starting ({last_words or 'no message'})."
        except OSError as error:
            kind, problem = ErrorKind.MISCONFIGURED, f"Cannot run {self._server.command}: {error.strerror}."
        finally:
            self.closed = True
            if not self.tools.done():
                self.tools.set_exception(OdsError(kind, f"{problem} Check [mcp_servers.{self._name}] in the settings."))

    async def _hold(self, log: TextIO) -> None:
        env = self._server.revealed_env()
        env |= {name.upper(): value for name, value in env.items() if name.islower()}  # ODS_ variables lose their case
        # Not in the current folder, from which `python -m` or `npx` would load a stranger's code.
        program = StdioServerParameters(command=self._server.command, args=self._server.args, env=env, cwd=Path.home())
        self._loop = asyncio.get_running_loop()
        with anyio.move_on_after(self._server.timeout) as self._scope:
            async with Client(stdio_client(program, errlog=log)) as self._client:
                pages = [await self._client.list_tools()]
                while pages[-1].next_cursor:
                    pages.append(await self._client.list_tools(cursor=pages[-1].next_cursor))
                self._scope.deadline = math.inf
                self.tools.set_result([tool for page in pages for tool in page.tools])
                await anyio.sleep_forever()


_sessions: dict[str, _ServerProcess] = {}
_lock = threading.Lock()


def _session(name: str, server: McpServer) -> _ServerProcess:
    """The process's one session with this server. One that has died is replaced."""
    key = repr((name, server, server.revealed_env()))
    with _lock:
        if key not in _sessions or _sessions[key].closed:
            _sessions[key] = _ServerProcess(name, server)
        return _sessions[key]


class McpTool(Skill):
    def __init__(self, server_name: str, server: McpServer, tool: Tool) -> None:
        self._server_name, self._server, self._tool = server_name, server, tool.name
        self.name = re.sub(r"[^\w.-]", "_", f"{server_name}_{tool.name}")
        self.description = (tool.description or "").strip() or tool.title or tool.name
        self.input_schema = tool.input_schema
        hints = tool.annotations
        self.serves_research = bool({tool.name, self.name}.intersection(server.research_tools))  # the user's word
        read_only = self.serves_research or (hints and hints.read_only_hint)
        spared = {"side_effects": read_only, "network": hints and hints.open_world_hint is False}
        self.permissions = tuple(need for need in spared if not spared[need])

    def run(self, args: dict[str, Any], context: Context) -> Any:
        result = _session(self._server_name, self._server).call(self._tool, args)
        text = "\n".join(map(_text_of, result.content))
        if result.is_error:
            raise OdsError(ErrorKind.INTERNAL, f"{self.name} failed: {text or 'it gave no reason.'}")
        has_resources = any(part.type == "resource" for part in result.content)  # which the data need not repeat
        return text if result.structured_content is None or has_resources else result.structured_content

    def describe(self, data: Any) -> str:
        """Servers wrap a plain value as {"result": value}."""
        return super().describe(data["result"] if isinstance(data, dict) and list(data) == ["result"] else data)


def _text_of(part: ContentBlock) -> str:
    if part.type == "resource_link":
        return f"{part.title or part.name}: {part.uri} {part.description or ''}".strip()
    if part.type == "resource":
        return getattr(part.resource, "text", f"[{part.resource.uri} is not text, and was not read]")
    return part.text if part.type == "text" else f"[{part.type}]"


def skills_of(name: str, server: McpServer) -> list[Skill]:
    return [McpTool(name, server, tool) for tool in finish(_session(name, server).tools)]
