"""Following a run and showing its result, for every command that makes one."""

from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from ods_agent.cli.output import INTERRUPTED, complain, print_json, tell
from ods_agent.cli.progress import live_progress
from ods_agent.cli.saving import Target
from ods_agent.core.records import Result, Usage
from ods_agent.core.text import command_line
from ods_agent.orchestrator.save_result import Interrupted
from ods_agent.report.exports import NothingToSaveError
from ods_agent.runs.journal import Listener

EXIT_STATUS = {"answered": 0, "partial": 0, "failed": 1, "no_evidence": 3, "withheld": 4}


def follow(
    start: Callable[[Listener], Result],
    *,
    as_json: bool,
    output: Target | None = None,
    config: Path | None = None,
    skills_dir: list[Path] | None = None,
    quiet: bool = False,
) -> None:
    result = run_with_progress(start, quiet=quiet)
    if as_json:
        print_json(result)
    # A run's folder never says which files to load, so the command that resumes it must name them again.
    files = [
        ("config", config),
        *(("skills-dir", folder) for folder in skills_dir or []),
        ("output", output and output.path),
    ]
    flags = [f"--{flag}={path}" for flag, path in files if path]
    printed = not as_json and (not output or output.holds_only_a_part)
    show_result(result, printed=printed, output=output, quiet=quiet, resume_flags=flags)
    raise typer.Exit(INTERRUPTED if result.stop_reason == "interrupted" else EXIT_STATUS[result.status])


def run_with_progress(start: Callable[[Listener], Result], *, quiet: bool) -> Result:
    """Ctrl-C gives a result too."""
    try:
        with live_progress(quiet=quiet) as on_event:
            return start(on_event)
    except Interrupted as interruption:
        return interruption.result


def show_result(
    result: Result, *, printed: bool, output: Target | None, quiet: bool, resume_flags: Sequence[str] = ()
) -> None:
    if result.error:
        complain(result.error)
        command = command_line(["ods", "runs", "resume", result.run_id, *resume_flags])
        tell(f"The work so far is saved. To go on: {command}")
    elif printed:
        from ods_agent.cli.terminal_report import print_report  # late, or the run would wait for it

        print_report(result)
    saved = ""
    if output and not result.error:
        try:
            output.save(result)
            saved = f"Wrote {output.path}. "
        except NothingToSaveError as error:
            tell(str(error), "yellow")
    if not quiet:
        tell(f"\n{saved}{_closing_line(result)}", "dim")


def _closing_line(result: Result) -> str:
    reason = (
        ""
        if result.status == "answered" or result.stop_reason in ("sufficient", "compared")
        else f" ({result.stop_reason})"
    )
    cited = f"{sum(source.cited for source in result.sources)} of {len(result.sources)} sources cited"
    if result.lane == "compare":
        cited = f"{sum(len(one.differences) for one in result.comparisons):,} differences"
    return f"{result.status}{reason}: {cited}, {usage_line(result.usage)}. Look closer: ods runs view {result.run_id}"


def usage_line(usage: Usage) -> str:
    if not usage.model_calls:
        return f"{usage.seconds:.1f} s, no model calls, $0"
    tokens = f"{usage.input_tokens + usage.output_tokens:,} tokens{' (estimated)' if usage.estimated else ''}"
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return (
        f"{usage.seconds:.1f} s, {usage.model_calls} model call{'s' if usage.model_calls > 1 else ''}, {tokens}, {cost}"
    )
