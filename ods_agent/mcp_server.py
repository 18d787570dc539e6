"""Research, report checking and the permitted skills, served over stdio to an MCP host."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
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
from ods_agent.core.threads import start
from ods_agent.runs.history import RUN_ID
from ods_agent.skills.context import Caller, Context
from ods_agent.skills.contract import Skill
from ods_agent.skills.registry import registry_of

R = TypeVar("R", bound=BaseModel)
Answer = tuple[str, BaseModel, bool]  # text for the host's model, the same as data, and whether the call failed
_KEPT_SECONDS = 3600  # for which a call that was left waits to be asked for again
_CLOSING_SECONDS = 2
_REPORT_CHARACTERS, _LIST_CHARACTERS = 14_000, 7_000
_CALLER: Caller = "model"  # behind a host stands a model, and here nobody can be asked for consent
_TOLD_STEPS = ("search", "search_files", "fetch_page", "read_file", "read_hit")
_OPEN_BUILT_INS = ("search", "fetch_page", "check_claim", "list_tables", "query_table", "compare")


class ResearchInput(BaseModel):
    """Search, read, and write a short report in which every sentence cites a passage that was read.

    If the reply says that it is still running, call again with its run_id until the report comes.
    """

    # No sources: a client must not name paths. The user gives those when starting the server.
    model_config = ConfigDict(extra="forbid")
    question: str = Field("", description="In English or Chinese. Required, unless run_id is given")
    run_id: str | None = Field(None, pattern=f"^{RUN_ID.pattern}$", description="Of an earlier call, to get its report")
    depth: Literal["quick", "standard", "deep"] | None = None
    lang: str | None = Field(None, description="The report's language, such as en or zh")
    since: str | None = Field(None, description="Leave out older pages: a span such as 7d, or a date")
    site: list[str] | None = Field(None, description="Use only these hosts")


class CheckReportInput(BaseModel):
    """Check each sentence of a Markdown report against its sources: by code, then by a model if one is set."""

    model_config = ConfigDict(extra="forbid")
    markdown: str = Field(max_length=LARGEST_REPORT)


_OWN_TOOLS: dict[str, type[BaseModel]] = {"research": ResearchInput, "check_report": CheckReportInput}


class Running(BaseModel):
    status: Literal["running"] = "running"
    run_id: str | None


class _Job:
    """The work of a tool call. It outlives the call, since hosts give up on one after a minute."""

    def __init__(self, agent: Agent, name: str, arguments: dict[str, Any], stopped: "_Job | None") -> None:
        self.key = _key(name, arguments)
        self.run_id: str | None = None
        self.left_at: float | None = None  # None while a call waits for it
        self.cancel = threading.Event()
        self.news: list[str] = []

        def work() -> Answer:
            if stopped:
                wait([stopped.answer])
            return _call(agent, name, {"run_id": stopped.run_id} if stopped and stopped.run_id else arguments, self)

        self.answer: Future[Answer] = start(work)

    def hear(self, event: Mapping[str, Any]) -> None:
        self.run_id = event["run_id"]
        if event["event"] == "state_entered":
            self.news.append(event["state"])
        elif event["event"] == "step_started" and event["name"] in _TOLD_STEPS:
            self.news.append(f"{event['name']} {event['input']}")

    def so_far(self, name: str) -> Answer:
        how = json.dumps({"run_id": self.run_id}) if self.run_id else "the same arguments"
        return f"Still running. Call {name} again with {how} to get the result.", Running(run_id=self.run_id), False


def _key(name: str, arguments: Mapping[str, Any]) -> str:
    return json.dumps([name, arguments], sort_keys=True)


def serve(agent: Agent, to_host: TextIO, seconds: float) -> None:
    """`to_host` must be a stream that no skill's `print` reaches. No call waits longer than `seconds`."""
    jobs: list[_Job] = []

    def job_for(name: str, arguments: dict[str, Any]) -> _Job:
        """A call takes up the work of the run that it names, or that the same call left, so nothing is paid twice."""
        jobs[:] = [
            j for j in jobs if not (j.left_at and j.answer.done() and time.monotonic() - j.left_at > _KEPT_SECONDS)
        ]
        run_id, key = arguments.get("run_id") if name == "research" else None, _key(name, arguments)
        job = next((j for j in jobs if (run_id and j.run_id == run_id) or (j.left_at and j.key == key)), None)
        if job and job.cancel.is_set():
            jobs.remove(job)
        if not job or job.cancel.is_set():
            jobs.append(job := _Job(agent, name, arguments, job))
        job.left_at = None
        return job

    async def list_tools(request: ServerRequestContext[Any], params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await anyio.to_thread.run_sync(lambda: list(_tools(agent))))

    async def call_tool(
        request: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        job, steps = job_for(params.name, params.arguments or {}), count(1)
        try:
            with anyio.move_on_after(seconds):
                while job.news or not job.answer.done():
                    if job.news:
                        await request.session.report_progress(next(steps), None, job.news.pop(0))
                    else:
                        await anyio.sleep(0.02)
        except anyio.get_cancelled_exc_class():
            if params.name == "research":  # nothing else can be stopped
                job.cancel.set()
            raise
        finally:
            job.left_at = time.monotonic()
        if (done := job.answer.done()) and job in jobs:
            jobs.remove(job)
        try:
            text, data, failed = job.answer.result() if done else job.so_far(params.name)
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
    for job in jobs:
        job.cancel.set()
    wait([job.answer for job in jobs], _CLOSING_SECONDS)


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


def _call(agent: Agent, name: str, arguments: Mapping[str, Any], job: _Job) -> Answer:
    context = agent.context(caller=_CALLER)
    if name == "research":
        result = _for_a_context(_research(agent, ResearchInput.model_validate(arguments), job))
        rest = f"All of run {result.run_id}, with every claim: ods runs export {result.run_dir} --format json"
        return f"{result.report}\n{rest}", result, result.status == "failed"
    if name == "check_report":
        found = agent.check(CheckReportInput.model_validate(arguments).markdown, caller=_CALLER)
        found.claims = [claim.model_copy(update={"passages": []}) for claim in found.claims]
        return found.model_dump_json(), found, bool(found.nothing_checked)
    if not _is_offered(registry_of(context).get(name), context):
        raise OdsError(ErrorKind.DENIED, f"The skill {name} is not served. See the permissions in the settings.")
    envelope = context.run_skill(name, arguments)
    return envelope.model_dump_json() if envelope.success else envelope.message, envelope, not envelope.success


def _research(agent: Agent, asked: ResearchInput, job: _Job) -> Result:
    if not asked.run_id:
        return agent.ask(**asked.model_dump(exclude={"run_id"}), on_event=job.hear, cancel=job.cancel)
    folder, settings = agent.find(asked.run_id), agent.context().settings
    read = folder.info().settings["research"]["sources"]
    if folder.path.parent != settings.runs_dir or read != list(settings.research.sources):
        message = f"Run {folder.id} is of another folder or other sources than this server's. Ask the question anew."
        raise OdsError(ErrorKind.DENIED, message)
    job.run_id = folder.id
    return agent.resume(folder.id, on_event=job.hear, cancel=job.cancel)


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


def _is_offered(skill: Skill, context: Context) -> bool:
    allowed = context.settings.permissions
    permitted = all(getattr(allowed, need) == "allow" for need in skill.permissions)
    open_to_models = skill.routable or skill.name in _OPEN_BUILT_INS
    return permitted and open_to_models and skill.name not in (*allowed.deny_skills, *_OWN_TOOLS)
