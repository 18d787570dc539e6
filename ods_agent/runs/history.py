"""Finding runs among many."""

import os
import re
from itertools import islice
from pathlib import Path

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.schema import RunInfo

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
        found = list(islice((run_id for run_id in ids if _holds_a_run(runs_dir / run_id)), 1))
    else:
        found = [run_id for run_id in ids if wanted and run_id.startswith(wanted)]
    if len(found) == 1:
        return RunFolder(runs_dir / found[0])
    if found:
        message = f"{wanted} fits {len(found)} runs, such as {found[0]} and {found[1]}. Give more of the id."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    if _holds_a_run(Path(wanted)):
        return RunFolder(Path(wanted))
    raise OdsError(
        ErrorKind.NOT_FOUND, f"There is no run {wanted} in {runs_dir}. See `ods runs list`, or set ODS_RUNS_DIR."
    )


def current_info(folder: RunFolder) -> RunInfo:
    """What run.json says, except that a run whose process was killed is interrupted."""
    info = folder.info()
    if info.status == "running" and not folder.is_running():
        info = folder.info()  # it may have ended properly just now
        if info.status == "running":
            info.status, info.stop_reason = "interrupted", "killed"
    return info


def _holds_a_run(path: Path) -> bool:
    # Path.is_file raises on a name that is too long.
    return any(os.path.isfile(path / name) for name in ("run.json", "report.md"))  # noqa: PTH113
