"""ods runs list and search"""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli.options import Config, Json, Limit
from ods_agent.cli.output import console, print_json, print_text, results, tell, warn
from ods_agent.core.errors import OdsError
from ods_agent.core.text import one_line, shorten

if TYPE_CHECKING:
    from ods_agent.runs.schema import RunInfo

_ROW = "{:20}  {:16}  {:11}  {:>7}  {:>8}  {}"
_NO_FOLDER = "(only in memory: search once in the folder where it was made, and its id will work anywhere)"


def list_runs(limit: Limit = 20, as_json: Json = False, config: Config = None) -> None:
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
            warn(error.message)
    if as_json:
        print_json([run.model_dump(exclude={"settings"}) for run in runs])
    elif runs:
        _print_rows(runs)
    elif not ids:
        tell(f'No runs in {runs_dir} yet. Make one with: ods ask "your question"')
    if 0 < limit < len(ids):
        tell(f"These are the newest {limit:,} of {len(ids):,} runs. -n 0 lists all.", "dim")


def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="In any language.", show_default=False)],
    limit: Limit = 10,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods runs search wal checkpoint
      ods runs search 软件源 -n 3

    Find runs by question and report, whichever folder they were made in. The best and newest come first.
    """
    from ods_agent.core.config import load_settings
    from ods_agent.runs.search import RunSearch

    found = RunSearch(load_settings(config), warn).matches(" ".join(words))
    shown = list(islice(found, limit or None))
    if as_json:
        print_json(shown)
        return
    for match in shown:
        head = f"{match.run_id}  {match.day}  {match.status}  {shorten(match.question, 100)}"
        console().print(head, style="bold", soft_wrap=True)
        if match.snippet:
            print_text(f"  {match.snippet}")
        console().print(f"  {one_line(match.run_dir or _NO_FOLDER)}\n", style="dim", soft_wrap=True)
    if not shown:
        tell("No run fits. Try fewer words, or search once in the folder where the run was made.")
    elif next(found, None):
        tell("More runs fit. -n 0 lists all.", "dim")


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
