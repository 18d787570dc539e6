"""ods runs show"""

from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli.options import Config, Json, RunName
from ods_agent.cli.output import console, print_json, print_outline, print_text, tell
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import one_line, shorten

if TYPE_CHECKING:
    from ods_agent.runs.schema import RunInfo
    from ods_agent.runs.timeline import Stage, StepSummary

_STYLES = {"done": "", "failed": "red", "unfinished": "yellow", "damaged": "yellow"}
_MARGIN = 16  # a step's number and time


def show(
    run: RunName = "last",
    step: Annotated[int | None, typer.Option(metavar="N", help="Show this step in full.")] = None,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods runs show last
      ods runs show last --step 3

    Show a run as a timeline: who decided and why, what each step took, and what failed.
    """
    from ods_agent.core.config import load_settings
    from ods_agent.runs.history import current_info, find_run
    from ods_agent.runs.timeline import folded, timeline, without_words

    folder = find_run(load_settings(config).runs_dir, run)
    info, steps = current_info(folder), folder.steps()
    if step is not None:
        found = next((known for known in steps if known.number == step), None)
        if not found:
            message = f"Run {folder.id} has no record of a step {step}. See: ods runs show {folder.id}"
            raise OdsError(ErrorKind.NOT_FOUND, message)
        if as_json:
            return print_json(found)
        return print_outline(found.model_dump(mode="json", exclude={"key"}, exclude_defaults=True))
    stages = timeline(folder, steps)
    if info.status == "withheld":
        stages = without_words(stages)
        tell("The report was withheld, so the steps' words are left out. --step N shows one.", "yellow")
    if as_json:
        warnings = [{"state": stage.state, "message": warning} for stage in stages for warning in stage.warnings]
        return print_json(info.model_dump() | {"steps": [s for st in stages for s in st.steps], "warnings": warnings})
    _print_timeline(info, folded(stages))
    if not info.finished and info.status != "running":
        tell(f"\nTo go on: {folder.resume_command}", "dim")
    return None


def _print_timeline(info: "RunInfo", stages: list["Stage"]) -> None:
    from ods_agent.cli.follow_run import usage_line

    _line(info.question, "bold")
    _line(f"{info.run_id}, started {info.started.astimezone():%Y-%m-%d %H:%M:%S}", "dim")
    _line(f"{info.status} ({info.stop_reason or info.state}), {usage_line(info.usage)}")
    if info.error:
        _line(info.error, "red")
    for stage in stages:
        print_text()
        _line(f"{stage.state} ({stage.seconds:.2f} s)", "bold")
        for entry in stage.steps:
            seconds = "" if entry.seconds is None else f"{entry.seconds:.2f} s"
            indent = "  " * entry.depth
            margin = f"{entry.number:>4} {seconds:>9}  {indent}"
            _line(_account(entry, running=info.status == "running"), _STYLES[entry.outcome], margin)
            for note in [*(f"removed: {text}" for text in entry.removed), *(f"warning: {w}" for w in entry.warnings)]:
                _line(note, "yellow", " " * _MARGIN + indent + "  ")
        for warning in stage.warnings:
            _line(f"warning: {warning}", "yellow", " " * _MARGIN)


def _account(entry: "StepSummary", *, running: bool) -> str:
    head = f"{'model ' * (entry.kind == 'model')}{entry.name} {entry.subject}".strip()
    if entry.decided_by:
        head += f" by {entry.decided_by}"
    if usage := entry.usage:
        cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
        head += f" ({usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost})"
    outcome = {
        "done": entry.summary if entry.decided_by else shorten(entry.summary, 100),
        "failed": f"failed ({entry.error}) {entry.summary}",
        "unfinished": "still running" if running else "started, never finished",
        "damaged": "finished, but its record is missing or damaged",
    }[entry.outcome]
    line = f"{head} -> {outcome}" if outcome else head
    return f"{line}, {len(entry.unread)} never read" if entry.unread else line


def _line(text: str, style: str = "", margin: str = "") -> None:
    """One line, so that text from a page cannot pass for a step. A terminal wraps it clear of the margin."""
    from rich.text import Text

    for part in Text(one_line(text), style).wrap(console(), max(console().width - len(margin), 20)):
        part.rstrip()
        console().print(Text.assemble((margin, "dim"), part), soft_wrap=True)
        margin = " " * (len(margin) + 2 if margin.strip() else len(margin))
