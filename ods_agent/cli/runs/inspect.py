"""ods runs list and show."""

from typing import Annotated

import typer

from ods_agent.cli.options import Config, Json, RunName
from ods_agent.cli.output import print_json, print_table, tell
from ods_agent.errors import OdsError
from ods_agent.text import printable, shorten


def list_runs(
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="How many to show; 0 for all.")] = 20,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """List the runs, newest first."""
    from ods_agent.config import load_settings
    from ods_agent.runs.catalog import run_ids
    from ods_agent.runs.folder import RunFolder

    runs_dir = load_settings(config).runs_dir
    runs = []
    for run_id in run_ids(runs_dir)[: limit or None]:
        try:
            runs.append(RunFolder(runs_dir / run_id).info())
        except OdsError as error:
            tell(f"warning: {error}", "yellow")
    if as_json:
        print_json([run.model_dump(exclude={"settings"}) for run in runs])
    elif runs:
        print_table(
            ["Run", "Status", "Question"], [(run.run_id, run.status, shorten(run.question, 80)) for run in runs]
        )
    else:
        tell(f'No runs in {runs_dir} yet. Make one with: ods ask "your question"')


def show(run: RunName = "last", as_json: Json = False, config: Config = None) -> None:
    """Show a run's steps."""
    from ods_agent.config import load_settings
    from ods_agent.runs.catalog import find_run

    folder = find_run(load_settings(config).runs_dir, run)
    info, steps = folder.info(), folder.steps()
    if as_json:
        print_json(info.model_dump() | {"steps": [step.model_dump(exclude={"input", "output"}) for step in steps]})
        return
    print(printable(f"{info.question}\n{info.status} ({info.stop_reason})\n"))
    rows = [(s.number, s.state, f"{s.kind} {s.name}", s.decided_by or "", f"{s.seconds:.2f}", s.summary) for s in steps]
    print_table(["#", "State", "Step", "By", "s", "Outcome"], rows)
