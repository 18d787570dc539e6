"""Removing old runs, and nothing else."""

import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.history import run_ids
from ods_agent.runs.store import RunStore


def prunable(runs_dir: Path, older_than: timedelta | None, keep: int) -> list[RunFolder]:
    """The runs past the newest `keep` that are old enough and not running, newest first."""
    runs = [RunFolder(runs_dir / run_id) for run_id in run_ids(runs_dir) if _is_run(runs_dir / run_id)][keep:]
    if older_than is not None:
        since = max(datetime.now(UTC).timestamp() - older_than.total_seconds(), 0)
        runs = [run for run in runs if run.id < f"{datetime.fromtimestamp(since, UTC):%Y%m%d-%H%M%S}"]
    return [run for run in runs if not run.is_running()]


def remove(run: RunFolder) -> None:
    if run.is_running():  # it may have been resumed while the user was deciding
        raise OdsError(ErrorKind.UNAVAILABLE, f"Run {run.id} is running, so it stays.")
    try:
        shutil.rmtree(run.path)  # this removes a link inside the folder, never what the link leads to
    except OSError as error:
        message = f"Could not remove {run.path}: {error.strerror or error}. Check its permissions."
        raise OdsError(ErrorKind.UNAVAILABLE, message) from None


def unlist(removed: list[str]) -> None:
    with suppress(OdsError):  # the next search will do it
        if removed:
            RunStore().unlist(removed)


def _is_run(path: Path) -> bool:
    info = path / "run.json"
    return os.path.isfile(info) and not (path.is_symlink() or info.is_symlink())  # noqa: PTH113 (never raises)
