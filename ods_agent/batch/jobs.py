"""One question's work in a batch, whether a thread or a cluster runs it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

from pydantic import Field

from ods_agent.agent import Agent, as_asked
from ods_agent.batch.seen_files import SeenFile, read_an_older_file
from ods_agent.core.base import Record
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.items import ItemField
from ods_agent.core.records import Result, Status
from ods_agent.runs.folder import RunFolder

UNFINISHED = ("failed", "pending", "degraded")
_RunId = Annotated[str, Field(pattern=r"^[\w-]+$")]  # never a path


class RowTask(Record):
    """The fields that a row still lacks. They are asked in one call."""

    fields: list[ItemField]
    about: list[str] = []  # the row's cells that stand in the questions
    file: str | None = None  # or else the file that the row is for


class Job(Record):
    id: str  # the same until this try at this question has an outcome
    question: str = ""  # unless it is for a row
    run_id: _RunId | None = None  # the run to continue
    spent: float = 0  # by that run, as far as is known
    share: float | None = None  # what more it may spend of the batch's cap
    row: RowTask | None = None

    @property
    def label(self) -> str:
        return (self.row.file or self.row.fields[0].question) if self.row else self.question


class Value(Record):
    text: str = ""
    source: str = ""
    quote: str = ""
    place: str = ""
    reason: str = ""  # why it is empty or doubtful


class JobResult(Record):
    status: Status | Literal["pending", "skipped", "unreadable"] = "pending"
    answer: str = ""
    sources: list[str] = []
    cost_usd: float | None = None
    run_id: str | None = None
    stop_reason: str = ""
    error: str | None = None
    degraded: bool = False  # by an outage: it has an answer, but is to be done again
    value: Value | None = None  # for a field
    fields: list["JobResult"] = []  # for a row that was answered: the outcome of each
    files: list[SeenFile] = []  # on this machine; a worker's cannot be looked at again

    @property
    def progress(self) -> str:
        return "degraded" if self.degraded else self.status


class Runner(Protocol):
    def start(self, job: Job, note_run: Callable[[str], None]) -> None:
        """Begin, and return at once. A runner whose runs die with this process gives their ids to `note_run`."""

    def collect(self) -> list[tuple[Job, JobResult]]:
        """The jobs that have ended since the last call. It waits a moment if there are none."""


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
    limit = cost_limit(job, settings, job.spent if folder else 0)
    try:
        if folder:
            result = agent.resume(folder.id, max_cost=limit)
        else:
            result = agent.ask(job.question, on_event=on_event, **{**options, "max_cost": limit})
        outcome = _outcome(result, settings.research.sources, on_a_share=limit != settings.research.max_cost)
    except OdsError as error:
        return failure(error.kind, error.message)
    except Exception as error:
        return failure(ErrorKind.INTERNAL, settings.redactor.text(f"{type(error).__name__}: {error}"))
    return outcome


def outcomes_of(job: Job, outcome: JobResult) -> list[JobResult]:
    """One for each question or cell."""
    return outcome.fields or [outcome] * (len(job.row.fields) if job.row else 1)


def cost_limit(job: Job, settings: Settings, spent: float = 0) -> float | None:
    allowed = None if job.share is None else job.share + spent
    return min((amount for amount in (allowed, settings.research.max_cost) if amount is not None), default=None)


def out_of_money(outcome: JobResult) -> JobResult:
    changes = {"status": "pending", "stop_reason": "max_cost", "error": "The cost cap left no room for it."}
    return outcome.model_copy(update=changes)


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


def _outcome(result: Result, named: Sequence[str], *, on_a_share: bool) -> JobResult:
    outcome = JobResult(cost_usd=result.usage.cost_usd, run_id=result.run_id, stop_reason=result.stop_reason)
    if on_a_share and result.stop_reason == "max_cost":
        return out_of_money(outcome)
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
