"""How a run ends: with a result, saved in its folder, whatever went wrong."""

from contextlib import suppress

from ods_agent.core.errors import OdsError
from ods_agent.core.records import Result
from ods_agent.evidence.passages import passages_of
from ods_agent.language.detection import language_of
from ods_agent.orchestrator.run import Run
from ods_agent.report.markdown import lead_of, to_markdown
from ods_agent.report.remarks import notice
from ods_agent.runs.folder import FolderError
from ods_agent.runs.memory import entry_for
from ods_agent.runs.replay import Replay
from ods_agent.runs.search import register
from ods_agent.runs.store import RunStore


class Interrupted(KeyboardInterrupt):
    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


def make_findable(run: Run) -> None:
    """From other folders too. It is done at the start as well, for the sake of a run that is killed."""
    if not isinstance(run.journal, Replay):
        register(run.journal.folder, run.journal.info, private=not run.context.settings.memory.enabled)


def conclude(run: Run) -> Result:
    """It is remembered first: a run that is killed in between is then unfinished, and not forgotten."""
    result = _result(run, None)
    settings = run.context.settings
    entry = entry_for(
        result, run.outcome.report.question, passages_of(run.research.evidence.excerpts), settings.working_dir
    )
    if entry and settings.memory.enabled:
        try:
            RunStore().remember(entry)
        except OdsError as error:  # the report matters more
            run.journal.warn(f"The run was not remembered. {error}")
            result.warnings = run.journal.warnings
    return _save(run, result)


def stop(run: Run, reason: str, message: str, traceback: str = "") -> Result:
    """End a run that cannot go on."""
    message = run.context.settings.redactor.text(message)
    language = run.options.lang or language_of(run.question)
    run.outcome.status, run.outcome.stop_reason = "failed", str(reason)
    run.outcome.report = notice(run.question, language, run.research.sources, "failed", message)
    result = _result(run, message)
    with suppress(FolderError):  # the user must still hear why, even with a full disk
        if traceback:
            run.journal.note("traceback", text=traceback)
        if reason != "interrupted":
            run.journal.reopen_failures()
        _save(run, result)
    return result


def _result(run: Run, error: str | None) -> Result:
    return Result(
        run_id=run.journal.folder.id,
        run_dir=str(run.journal.folder.path),
        question=run.journal.info.question,
        status=run.outcome.status,
        stop_reason=run.outcome.stop_reason,
        lane=run.plan.lane if hasattr(run, "plan") else "research",
        rounds=run.research.rounds,
        answer=lead_of(run.outcome.report),
        report=to_markdown(run.outcome.report),
        claims=run.outcome.report.claims(),
        sources=run.outcome.report.marked_sources(),
        tables=run.outcome.report.tables,
        comparisons=run.outcome.report.comparisons,
        gaps=run.outcome.report.gaps,
        warnings=run.journal.warnings,
        risks=run.outcome.risks,
        degraded=run.outcome.degraded,
        error=error,
        data=run.outcome.skill_result.data if run.outcome.skill_result else None,
        usage=run.journal.usage(),
    )


def _save(run: Run, result: Result) -> Result:
    status = "interrupted" if result.stop_reason == "interrupted" else result.status
    run.journal.folder.save_report(result, run.outcome.report)
    run.journal.update(status=status, stop_reason=result.stop_reason, error=result.error)
    run.journal.note("run_finished", status=status, stop_reason=result.stop_reason)
    make_findable(run)
    return result
