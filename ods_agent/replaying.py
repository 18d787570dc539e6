"""Doing a run over from its record."""

from ods_agent.config.stored import for_replay
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.orchestrator.machine import drive
from ods_agent.parts import Parts
from ods_agent.records import Result
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.format import logic_version
from ods_agent.runs.journal import Listener
from ods_agent.runs.replay import Divergence, Replay
from ods_agent.skills.discovery import built_in
from ods_agent.skills.registry import Registry


def replay(folder: RunFolder, on_event: Listener | None = None) -> Result:
    """The run's result, worked out again with no network, no model and nobody's skills. The folder is not changed."""
    info = folder.info()
    if info.status in ("running", "interrupted") or info.stop_reason == "cannot_write":
        raise OdsError(ErrorKind.INVALID_INPUT, f"Run {folder.id} did not finish. First: ods runs resume {folder.id}")
    saved = folder.result()
    if info.logic_version != logic_version():
        notice = "Another version of ods made this run, so this is its recorded report. Nothing was worked out again."
        if on_event:
            on_event({"event": "warning", "message": notice})
        return saved.model_copy(update={"warnings": [*saved.warnings, notice]})
    settings = for_replay(info.settings)
    try:
        result = drive(Parts(settings, Registry(built_in())).run(Replay(folder, on_event), settings))
        if result.report != saved.report:
            raise Divergence("every step is the same, but the report is now written otherwise")
    except Divergence as difference:
        message = (
            f"The replay differs from the run: {difference}. The report as it was saved is {folder.path / 'report.md'}"
        )
        raise OdsError(ErrorKind.UNREADABLE, message) from None
    return result.model_copy(update={"usage": saved.usage, "warnings": saved.warnings})
