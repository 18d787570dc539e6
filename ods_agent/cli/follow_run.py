"""Following a run and showing its result, for every command that makes one."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

import typer

from ods_agent.cli.output import INTERRUPTED, complain, print_json, print_markdown, tell
from ods_agent.cli.progress import live_progress
from ods_agent.cli.saving import check_output, save_output
from ods_agent.core.records import Result, Usage
from ods_agent.core.text import command_line
from ods_agent.orchestrator.save_result import Interrupted
from ods_agent.runs.journal import Listener

EXIT_STATUS = {"answered": 0, "partial": 0, "failed": 1, "no_evidence": 3, "withheld": 4}


def follow(
    start: Callable[[Listener], Result],
    *,
    as_json: bool,
    output: Path | None = None,
    config: Path | None = None,
    skills_dir: list[Path] | None = None,
) -> None:
    if output:
        check_output(output)
    try:
        with live_progress() as on_event, redirect_stdout(sys.stderr):  # a skill may print
            result = start(on_event)
        status = EXIT_STATUS[result.status]
    except Interrupted as interruption:
        result, status = interruption.result, INTERRUPTED
    if as_json:
        print_json(result)
    elif not result.error and not output:
        tell("")
        print_markdown(result.report)
    if output and not result.error:
        save_output(output, result)
    if result.error:
        complain(result.error)
        # A run's folder never says which files to load, so the command must name them again.
        files = [("config", config), *(("skills-dir", folder) for folder in skills_dir or []), ("output", output)]
        flags = [f"--{flag}={path}" for flag, path in files if path]
        tell(f"The work so far is saved. To go on: {command_line(['ods', 'runs', 'resume', result.run_id, *flags])}")
    saved = f"Wrote {output}. " if output and not result.error else ""
    tell(f"\n{saved}{result.status} ({result.stop_reason}), {usage_line(result.usage)}. Run: {result.run_dir}", "dim")
    raise typer.Exit(status)


def usage_line(usage: Usage) -> str:
    if not usage.model_calls:
        return f"{usage.seconds:.1f} s, no model calls"
    tokens = f"{usage.input_tokens + usage.output_tokens:,} tokens{' (estimated)' if usage.estimated else ''}"
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return (
        f"{usage.seconds:.1f} s, {usage.model_calls} model call{'s' if usage.model_calls > 1 else ''}, {tokens}, {cost}"
    )
