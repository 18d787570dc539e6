"""Research, report checking and the permitted skills, served over stdio to an MCP host."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import accumulate, count
from typing import Any, Literal, TextIO, TypeVar

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ods_agent.agent import Agent
from ods_agent.citations.check_report import LARGEST_REPORT
from ods_agent.core import __version__
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Result
from ods_agent.skills.context import Caller, Context
from ods_agent.skills.contract import Skill
from ods_agent.skills.registry import registry_of

R = TypeVar("R", bound=BaseModel)
Progress = Callable[[str], None]
_SECONDS = 300  # for a research call, unless research.max_seconds is set
_REPORT_CHARACTERS, _LIST_CHARACTERS = 14_000, 7_000
_CALLER: Caller = "model"  # behind a host stands a model, and here nobody can be asked for consent
_OPEN_BUILT_INS = ("search", "fetch_page", "check_claim", "list_tables", "query_table", "compare")


class ResearchInput(BaseModel):
    """Search, read, and write a short report in which every sentence cites a passage that was read."""

    # No sources: a client must not name paths. The user gives those when starting the server.
    model_config = ConfigDict(extra="forbid")
    question: str = Field(description="In English or Chinese")
    depth: Literal["quick", "standard", "deep"] | None = None
    lang: str | None = Field(None, description="The report's language, such as en or zh")
    since: str | None = Field(None, description="Leave out older pages: a span such as 7d, or a date")
    site: list[str] | None = Field(None, description="Use only these hosts")


class CheckReportInput(BaseModel):
    """Check each sentence of a Markdown report against its sources: by code, then by a model if one is set."""

    model_config = ConfigDict(extra="forbid")
    markdown: str = Field(max_length=LARGEST_REPORT)


_OWN_TOOLS: dict[str, type[BaseModel]] = {"research": ResearchInput, "check_report": CheckReportInput}


def serve(agent: Agent, to_host: TextIO) -> None:
    """`to_host` must be a stream that no skill's `print` reaches."""

    async def list_tools(request: ServerRequestContext[Any], params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await anyio.to_thread.run_sync(lambda: list(_tools(agent))))

    async def call_tool(
        request: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        steps, loop = count(1), anyio.lowlevel.current_token()
        cancel = threading.Event()

        def progress(message: str) -> None:
            with suppress(RuntimeError):  # the host has gone
                anyio.from_thread.run(request.session.report_progress, next(steps), None, message, token=loop)

        call = partial(_call, agent, params.name, params.arguments or {}, progress, cancel)
        try:
            text, data, failed = await anyio.to_thread.run_sync(call, abandon_on_cancel=True)
        except anyio.get_cancelled_exc_class():
            cancel.set()
            raise
        except OdsError as error:
            text, data, failed = error.message, None, True
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
            text, data, failed = f"Bad input for {params.name}. {problems}.", None, True
        structured = data.model_dump(mode="json") if data else None
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=structured, is_error=failed
        )

    async def run() -> None:
        server = Server("ods", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server(stdout=anyio.wrap_file(to_host)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _tools(agent: Agent) -> Iterator[types.Tool]:
    for name, shape in _OWN_TOOLS.items():
        yield types.Tool(name=name, description=shape.__doc__, input_schema=shape.model_json_schema())
    context = agent.context(caller=_CALLER)
    for name, skill in registry_of(context).skills.items():
        with suppress(OdsError):  # one whose schema is broken cannot be offered
            if _is_offered(skill, context):
                schema = {"type": "object", **registry_of(context).input_of(name, context).schema}
                hints = types.ToolAnnotations(read_only_hint="side_effects" not in skill.permissions)
                yield types.Tool(name=name, description=skill.description, input_schema=schema, annotations=hints)


def _call(
    agent: Agent, name: str, arguments: Mapping[str, Any], progress: Progress, cancel: threading.Event
) -> tuple[str, BaseModel, bool]:
    """Text for the host's model, the same as data, and whether the call failed."""
    context = agent.context(caller=_CALLER)
    if name == "research":
        options = ResearchInput.model_validate(arguments).model_dump()
        seconds = context.settings.research.max_seconds or _SECONDS
        result = agent.ask(**options, max_seconds=seconds, on_event=partial(_tell, progress), cancel=cancel)
        result = _for_a_context(result)
        rest = f"All of run {result.run_id}, with every claim: ods runs export {result.run_dir} --format json"
        return f"{result.report}\n{rest}", result, result.status == "failed"
    if name == "check_report":
        found = agent.check(CheckReportInput.model_validate(arguments).markdown, caller=_CALLER)
        found.claims = [claim.model_copy(update={"passages": []}) for claim in found.claims]
        return found.model_dump_json(), found, not found.checked
    if not _is_offered(registry_of(context).get(name), context):
        raise OdsError(ErrorKind.DENIED, f"The skill {name} is not served. See the permissions in the settings.")
    envelope = context.run_skill(name, arguments)
    return envelope.model_dump_json() if envelope.success else envelope.message, envelope, not envelope.success


def _for_a_context(result: Result) -> Result:
    """The result in about 30,000 characters. Doubtful claims and cited sources are kept first."""
    report = result.report
    if len(report) > _REPORT_CHARACTERS:
        report = report[:_REPORT_CHARACTERS].rpartition("\n")[0] + "\n\n(The report goes on.)\n"
    claims = [claim.model_copy(update={"passages": []}) for claim in result.claims]
    smaller = {
        "report": report,
        "claims": _fitting(claims, lambda claim: claim.verdict in ("quoted", "matches")),
        "sources": _fitting(result.sources, lambda source: not source.cited),
        "warnings": result.warnings[:10],
        "data": result.data if len(str(result.data)) < _LIST_CHARACTERS else None,
    }
    return result.model_copy(update=smaller)


def _fitting(items: list[R], is_dispensable: Callable[[R], bool]) -> list[R]:
    ranked = sorted(range(len(items)), key=lambda at: is_dispensable(items[at]))
    sizes = accumulate(len(items[at].model_dump_json()) for at in ranked)
    return [items[at] for at in sorted(at for at, size in zip(ranked, sizes, strict=True) if size <= _LIST_CHARACTERS)]


def _tell(progress: Progress, event: Mapping[str, Any]) -> None:
    if event["event"] == "state_entered":
        progress(event["state"])
    elif event["event"] == "step_started" and event["name"] in (
        "search",
        "search_files",
        "fetch_page",
        "read_file",
        "read_hit",
    ):
        progress(f"{event['name']} {event['input']}")


def _is_offered(skill: Skill, context: Context) -> bool:
    allowed = context.settings.permissions
    permitted = all(getattr(allowed, need) == "allow" for need in skill.permissions)
    open_to_models = skill.routable or skill.name in _OPEN_BUILT_INS
    return permitted and open_to_models and skill.name not in (*allowed.deny_skills, *_OWN_TOOLS)
