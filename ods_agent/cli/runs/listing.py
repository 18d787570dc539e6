"""ods runs list"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli.options import Config, Json
from ods_agent.cli.output import console, print_json, print_text, results, tell
from ods_agent.core.errors import OdsError
from ods_agent.core.text import shorten

if TYPE_CHECKING:
    from ods_agent.runs.schema import RunInfo

_ROW = "{:20}  {:16}  {:11}  {:>7}  {:>8}  {}"


def list_runs(
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="How many to show; 0 for all.")] = 20,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """\b
    Example:
      ods runs list -n 5

    List the runs, newest first.
    """
    from ods_agent.core.config import load_settings
    from ods_agent.runs.folder import RunFolder
    from ods_agent.runs.history import current_info, run_ids

    runs_dir = load_settings(config).runs_dir
    ids, runs = run_ids(runs_dir), []
    for run_id in ids[: limit or None]:
        try:
            info = current_info(RunFolder(runs_dir / run_id))
            runs.append(info.model_copy(update={"run_id": run_id, "settings": {}}))
        except OdsError as error:
            tell(f"warning: {error}", "yellow")
    if as_json:
        print_json([run.model_dump(exclude={"settings"}) for run in runs])
    elif runs:
        _print_rows(runs)
    elif not ids:
        tell(f'No runs in {runs_dir} yet. Make one with: ods ask "your question"')
    if 0 < limit < len(ids):
        tell(f"These are the newest {limit:,} of {len(ids):,} runs. -n 0 lists all.", "dim")


def _print_rows(runs: Iterable["RunInfo"]) -> None:
    """In fixed columns, since laying out a table of thousands of rows takes seconds."""

    header = _ROW.format("Run", "Started", "Status", "Time", "Cost", "")
    room = max((console().width if results().isatty() else 200) - len(header), 30)
    lines = [header + "Question"]
    for run in runs:
        usage, started = run.usage, f"{run.started.astimezone():%Y-%m-%d %H:%M}"
        cost = "-" if not usage.model_calls else "unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
        seconds = f"{usage.seconds:.1f} s"
        lines.append(_ROW.format(run.run_id, started, run.status, seconds, cost, shorten(run.question, room)))
    print_text("\n".join(lines))
