"""Finding runs among many."""

import os
import re
from itertools import islice
from pathlib import Path

from ods_agent.errors import ErrorKind, OdsError
from ods_agent.runs.folder import RunFolder

_RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")


def run_ids(runs_dir: Path) -> list[str]:
    """Newest first, from the folders' names alone."""
    try:
        with os.scandir(runs_dir) as entries:
            return sorted((e.name for e in entries if _RUN_ID.fullmatch(e.name) and e.is_dir()), reverse=True)
    except (FileNotFoundError, NotADirectoryError):
        return []


def find_run(runs_dir: Path, wanted: str) -> RunFolder:
    """By `last`, an id, a unique prefix of one, or the path of a run's folder."""
    ids = run_ids(runs_dir)
    if wanted == "last":  # a process killed as it began may have left an empty folder
        found = list(islice((run_id for run_id in ids if (runs_dir / run_id / "run.json").exists()), 1))
    else:
        found = [run_id for run_id in ids if wanted and run_id.startswith(wanted)]
    if len(found) == 1:
        return RunFolder(runs_dir / found[0])
    if found:
        message = f"{wanted} fits {len(found)} runs, such as {found[0]} and {found[1]}. Give more of the id."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    if os.path.isfile(Path(wanted, "run.json")):  # noqa: PTH113  Path.is_file raises on a name that is too long
        return RunFolder(Path(wanted))
    raise OdsError(
        ErrorKind.NOT_FOUND, f"There is no run {wanted} in {runs_dir}. See `ods runs list`, or set ODS_RUNS_DIR."
    )
