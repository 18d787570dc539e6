"""One question's work in a batch, whether a thread or a cluster runs it."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Protocol

from pydantic import Field

from ods_agent.agent import Agent
from ods_agent.core.base import Record
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Result, Status
from ods_agent.runs.folder import RunFolder

UNFINISHED = ("failed", "pending", "degraded")


class Job(Record):
    id: str  # the same until this try at this question has an outcome
    question: str
    run_id: Annotated[str, Field(pattern=r"^[\w-]+$")] | None = None  # the run to continue; never a path
    spent: float = 0  # by that run, as far as is known
    share: float | None = None  # what more it may spend of the batch's cap


class Outcome(Record):
    status: Status | Literal["pending"] = "pending"
    answer: str = ""
    sources: list[str] = []
    cost_usd: float | None = None
    run_id: str | None = None
    stop_reason: str = ""
    error: str | None = None
    degraded: bool = False  # by an outage: it has an answer, but is to be done again

    @property
    def progress(self) -> str:
        return "degraded" if self.degraded else self.status


class Runner(Protocol):
    def start(self, job: Job, note_run: Callable[[str], None]) -> None:
        """Begin, and return at once. A runner whose runs die with this process gives their ids to `note_run`."""

    def collect(self) -> list[tuple[Job, Outcome]]:
        """The jobs that have ended since the last call. It waits a moment if there are none."""


def perform(
    agent: Agent, settings: Settings, job: Job, options: Mapping[str, Any], note_run: Callable[[str], None]
) -> Outcome:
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
    try:
        if folder:
            result = agent.resume(folder.id, max_cost=limit)
        else:
            result = agent.ask(job.question, on_event=on_event, **{**options, "max_cost": limit})
    except OdsError as error:
        return failure(error.kind, error.message)
    except Exception as error:
        return failure(ErrorKind.INTERNAL, settings.redactor.text(f"{type(error).__name__}: {error}"))
    return _outcome(result, on_a_share=limit != own)


def failure(kind: ErrorKind, message: str) -> Outcome:
    return Outcome(status="failed", stop_reason=kind, error=message)


def _run_of(job: Job, settings: Settings) -> RunFolder | None:
    if not job.run_id:
        return None
    folder = RunFolder(settings.runs_dir / job.run_id)
    try:
        info = folder.info()
        if info.question != settings.redactor.text(job.question) or (info.finished and folder.result().degraded):
            return None
        return folder
    except OdsError:  # pruned, or on another machine
        return None


def _outcome(result: Result, *, on_a_share: bool) -> Outcome:
    outcome = Outcome(cost_usd=result.usage.cost_usd, run_id=result.run_id, stop_reason=result.stop_reason)
    if on_a_share and result.stop_reason == "max_cost":
        return outcome.model_copy(update={"stop_reason": "max_cost", "error": "The cost cap left no room for it."})
    found: dict[str, Any] = {
        "answer": result.answer,
        "sources": [source.url for source in result.sources if source.cited],
    }
    if result.degraded:
        found |= {"degraded": True, "error": "An outage degraded this answer. The next run of the batch redoes it."}
    return outcome.model_copy(
        update={"status": result.status, "error": result.error, **({} if result.error else found)}
    )
