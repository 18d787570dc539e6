"""One question's work in a batch, whether a thread or a cluster runs it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

from pydantic import Field

from ods_agent.agent import Agent, as_asked
from ods_agent.batch.seen_files import SeenFile, read_an_older_file
from ods_agent.batch.value import STYLE, Value, value_of
from ods_agent.core.base import Record
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Result, Status
from ods_agent.runs.folder import RunFolder

UNFINISHED = ("failed", "pending", "degraded")
_LONGEST_STYLE = 1_000
_RunId = Annotated[str, Field(pattern=r"^[\w-]+$")]  # never a path


class Job(Record):
    id: str  # the same until this try at this question has an outcome
    question: str
    run_id: _RunId | None = None  # the run to continue
    spent: float = 0  # by that run, as far as is known
    share: float | None = None  # what more it may spend of the batch's cap
    about: list[str] | None = None  # for a field: the row's cells that stand in the question
    shares: _RunId | None = None  # the run of another field of its row


class JobResult(Record):
    status: Status | Literal["pending", "skipped"] = "pending"
    answer: str = ""
    sources: list[str] = []
    cost_usd: float | None = None
    run_id: str | None = None
    stop_reason: str = ""
    error: str | None = None
    degraded: bool = False  # by an outage: it has an answer, but is to be done again
    value: Value | None = None  # for a field
    files: list[SeenFile] = []  # on this machine; a worker's cannot be looked at again

    @property
    def progress(self) -> str:
        return "degraded" if self.degraded else self.status


class Runner(Protocol):
    def start(self, job: Job, note_run: Callable[[str], None]) -> None:
        """Begin, and return at once. A runner whose runs die with this process gives their ids to `note_run`."""

    def collect(self) -> list[tuple[Job, JobResult]]:
        """The jobs that have ended since the last call. It waits a moment if there are none."""


def for_fields(agent: Agent) -> Agent:
    """The agent with only the skills that research may use, since a cell's text must not be able to set off another."""
    return agent.with_skills(lambda skill: skill.serves_research and "side_effects" not in skill.permissions)


def perform(
    agent: Agent, settings: Settings, job: Job, options: Mapping[str, Any], note_run: Callable[[str], None]
) -> JobResult:
    """Continue the job's run if it is here, or else start one. Whatever goes wrong is an outcome too."""
    noted: set[str] = set()

    def on_event(event: dict[str, Any]) -> None:
        if not noted and "run_id" in event:
            noted.add(event["run_id"])
            note_run(event["run_id"])

    folder = _run_of(job, settings)
    allowed = None if job.share is None else job.share + (job.spent if folder else 0)
    own = settings.research.max_cost
    limit = min((amount for amount in (allowed, own) if amount is not None), default=None)
    options = {**options, "max_cost": limit}
    if job.about is not None and settings.model.name and not options.get("no_model"):
        options["style"] = f"{STYLE} {options.get('style') or settings.research.style or ''}".strip()[:_LONGEST_STYLE]
    try:
        if folder:
            result = agent.resume(folder.id, max_cost=limit)
        else:
            shares = job.shares if job.shares and _can_share(job.shares, settings) else None
            result = agent.ask(job.question, shares=shares, on_event=on_event, **options)
        outcome = _outcome(result, settings.research.sources, on_a_share=limit != own)
        if job.about is not None and outcome.status not in UNFINISHED:
            run = RunFolder(Path(result.run_dir))
            by_model = bool(run.info().settings["model"]["name"])
            outcome.value = value_of(result, run.outline(), job.about, by_model=by_model)
    except OdsError as error:
        return failure(error.kind, error.message)
    except Exception as error:
        return failure(ErrorKind.INTERNAL, settings.redactor.text(f"{type(error).__name__}: {error}"))
    return outcome


def failure(kind: ErrorKind, message: str) -> JobResult:
    return JobResult(status="failed", stop_reason=kind, error=message)


def _run_of(job: Job, settings: Settings) -> RunFolder | None:
    if not job.run_id:
        return None
    folder = RunFolder(settings.runs_dir / job.run_id)
    try:
        info = folder.info()
        is_same = as_asked(info.question, settings) == as_asked(job.question, settings)
        if not is_same or (info.finished and folder.result().degraded) or read_an_older_file(folder, settings):
            return None
        return folder
    except OdsError:  # pruned, or on another machine
        return None


def _can_share(run_id: str, settings: Settings) -> bool:
    """Not if the run is pruned, is on another machine, or was given other sources."""
    folder = RunFolder(settings.runs_dir / run_id)
    try:
        info = folder.finished_info()
        folder.result()
    except OdsError:
        return False
    was, now = info.settings["research"], settings.redactor.data(settings.research.model_dump(mode="json"))
    return all(was.get(name) == now[name] for name in ("sources", "web", "include", "exclude"))


def _outcome(result: Result, named: Sequence[str], *, on_a_share: bool) -> JobResult:
    outcome = JobResult(cost_usd=result.usage.cost_usd, run_id=result.run_id, stop_reason=result.stop_reason)
    if on_a_share and result.stop_reason == "max_cost":
        return outcome.model_copy(update={"stop_reason": "max_cost", "error": "The cost cap left no room for it."})
    found: dict[str, Any] = {
        "answer": result.answer,
        "sources": [source.url for source in result.sources if source.cited],
    }
    unread = [
        name for name in named if Path(name).name and not any(source.url.startswith(name) for source in result.sources)
    ]
    if result.status != "answered" and (
        said := [gap for gap in result.gaps if any(Path(name).name in gap for name in unread)]
    ):
        found["error"] = " ".join(said)
    if result.degraded:
        found |= {"degraded": True, "error": "An outage degraded this answer. The next run of the batch redoes it."}
    return outcome.model_copy(
        update={"status": result.status, "error": result.error, **({} if result.error else found)}
    )
