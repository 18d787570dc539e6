"""Replay: the same machine over a finished journal, with no effects and no writing."""

from collections.abc import Callable
from typing import Any

from ods_agent.core.keys import Redactor
from ods_agent.core.records import Result
from ods_agent.core.report import Report
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.journal import Journal, Listener, input_summary
from ods_agent.runs.schema import RunInfo, Step


class Divergence(BaseException):
    """Today's code does not do what the record says. No handler may take this for a failure to work around."""


class _Untouched(RunFolder):
    def prepare(self) -> None: ...

    def save_info(self, info: RunInfo) -> None: ...

    def save_step(self, step: Step) -> None: ...

    def add_event(self, event: dict[str, Any]) -> None: ...

    def save_report(self, result: Result, report: Report) -> None: ...


class Replay(Journal):
    """Effects are answered from the record. Pure steps are done again, and must come out the same."""

    def __init__(self, folder: RunFolder, listener: Listener | None = None) -> None:
        past = [step.model_copy(update={"finished": True}) for step in folder.steps()]
        super().__init__(_Untouched(folder.path), folder.info(), Redactor(), listener, past)
        self._unmet = {step.key: step for step in past}

    def _settle(self, step: Step, known: Step | None, perform: Callable[[], Any], *, pure: bool) -> Step:
        if known is None:
            alike = [s for s in list(self._unmet.values()) if (s.name, s.parent) == (step.name, step.parent)]
            if alike:
                raise Divergence(f"step {alike[0].number} ({step.kind} {step.name}) is now given other input")
            raise Divergence(f"the step {step.kind} {step.name} ({input_summary(step)}) is not in the record")
        self._unmet.pop(known.key, None)
        settled = super()._settle(step, known, perform, pure=pure)
        if (settled.output, settled.error) != (known.output, known.error):
            raise Divergence(f"step {known.number} ({known.kind} {known.name}) now gives another result")
        return settled
