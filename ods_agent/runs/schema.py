"""What the files of a run hold. `docs/runs.md` describes them."""

import hashlib
import json
from datetime import datetime
from typing import Any, Literal

from ods_agent.core import __version__
from ods_agent.core.base import Record
from ods_agent.core.errors import ErrorKind
from ods_agent.core.records import DecidedBy, Status, Usage
from ods_agent.core.steps import StepKind

FORMAT_VERSION = 1


class Failure(Record):
    kind: ErrorKind
    message: str
    limit: str = ""


class Step(Record):
    """steps/NNN-name.json"""

    number: int
    kind: StepKind
    name: str
    state: str
    parent: int | None = None  # the step that this one ran inside
    key: str
    started: datetime
    seconds: float = 0.0
    finished: bool = True  # false if it stopped the run, and so is to be tried again
    decided_by: DecidedBy | None = None
    summary: str = ""
    error: Failure | None = None
    warnings: list[str] = []
    setbacks: list[str] = []  # of the steps inside it, which a resume or a replay does not come to
    input: dict[str, Any]
    output: Any = None


def digest_of(parent: Step | None, kind: StepKind, name: str, given: dict[str, Any]) -> str:
    """A model call goes by its prompt alone, so it is paid for once whatever became of the step around it."""
    identity = json.dumps([parent.key if parent and kind != "model" else None, kind, name, given], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:20]


class Task(Record):
    """What was asked for besides the question and the settings."""

    after: str | None = None
    shares: str | None = None  # a run whose pages are at hand, though this question stands alone
    refreshes: str | None = None
    compares: tuple[str, str] | None = None  # the old version and the new
    edit_plan: bool = False
    flags: dict[str, Any] = {}


class RunInfo(Record):
    """run.json"""

    format_version: int = FORMAT_VERSION
    ods_version: str = __version__
    logic_version: str = ""  # the `code_version` that made it
    run_id: str
    question: str
    task: Task
    started: datetime
    status: Status | Literal["running", "interrupted"] = "running"
    state: str = ""
    stop_reason: str | None = None
    error: str | None = None
    usage: Usage
    set_aside: list[tuple[int, float]] = []  # tokens and dollars, for each model call that has not ended
    settings: dict[str, Any]

    @property
    def finished(self) -> bool:
        return self.status not in ("running", "interrupted", "failed")
