"""Finding runs among many: by name, or by age."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.schema import RunInfo
from ods_agent.runs.store import RunStore

RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")


def run_ids(runs_dir: Path) -> list[str]:
    """Newest first, from the folders' names alone."""
    try:
        with os.scandir(runs_dir) as entries:
            return sorted((e.name for e in entries if RUN_ID.fullmatch(e.name) and e.is_dir()), reverse=True)
    except (FileNotFoundError, NotADirectoryError):
        return []


def runs_in(runs_dirs: Iterable[Path]) -> dict[str, Path]:
    """The folder that holds each run, newest first. Of copies, that in the later folder counts."""
    homes: dict[str, Path] = {}
    for runs_dir in runs_dirs:
        with suppress(OSError):  # one closed folder must not hide the rest
            homes |= dict.fromkeys(run_ids(runs_dir), runs_dir)
    return dict(sorted(homes.items(), reverse=True))


def runs_elsewhere(*, listed_only: bool = False) -> dict[str, Path]:
    """Those in every folder that the store knows. `listed_only` leaves out the private and the forgotten."""
    store = RunStore(patience=5)
    homes = runs_in(store.folders())
    hidden = store.hidden() if listed_only else set()
    return {run_id: home for run_id, home in homes.items() if run_id not in hidden}


def find_run(runs_dir: Path, wanted: str) -> RunFolder:
    """By `last`, an id, a unique prefix of one, or the path of a run's folder. An id may be of any folder's run."""
    homes = dict.fromkeys(run_ids(runs_dir), runs_dir)
    found = _fitting(homes, wanted)
    if not found and _holds_a_run(Path(wanted)):
        return RunFolder(Path(wanted), by_path=True)
    if not found:
        homes = _to_fall_back_on(runs_dir, wanted)
        found = _fitting(homes, wanted)
        if not found or wanted == "last":
            raise _not_found(runs_dir, wanted, homes[found[0]] / found[0] if found else None)
    if len(found) > 1:
        message = f"{wanted} fits {len(found)} runs, such as {found[0]} and {found[1]}. Give more of the id."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    return RunFolder(homes[found[0]] / found[0])


def _fitting(homes: dict[str, Path], wanted: str) -> list[str]:
    if wanted == "last":  # a process killed as it began may have left an empty folder
        return list(islice((run_id for run_id, home in homes.items() if _holds_a_run(home / run_id)), 1))
    return [run_id for run_id in homes if wanted and run_id.startswith(wanted)]


def _to_fall_back_on(runs_dir: Path, wanted: str) -> dict[str, Path]:
    try:
        return runs_elsewhere(listed_only=wanted == "last")
    except OdsError as error:
        message = f"There is no run {wanted} in {runs_dir}. {error} Give the path of the run's folder."
        raise OdsError(ErrorKind.NOT_FOUND, message) from None


def _not_found(runs_dir: Path, wanted: str, newest: Path | None) -> OdsError:
    advice = "See `ods runs list` or `ods runs search TEXT`, or set ODS_RUNS_DIR."
    if newest:
        advice = f"The newest elsewhere is {newest.name}, in {newest.parent}. Give that id, or see `ods runs search`."
    elif RUN_ID.fullmatch(wanted):
        advice = f"No other known folder has it either; if it still exists, give its path. {advice}"
    return OdsError(ErrorKind.NOT_FOUND, f"There is no run {wanted} in {runs_dir}. {advice}")


def prunable(runs_dir: Path, older_than: timedelta | None, keep: int) -> list[RunFolder]:
    """The runs past the newest `keep` that are old enough and not running, newest first."""
    runs = [RunFolder(runs_dir / run_id) for run_id in run_ids(runs_dir) if _is_run(runs_dir / run_id)][keep:]
    if older_than is not None:
        since = max(datetime.now(UTC).timestamp() - older_than.total_seconds(), 0)
        runs = [run for run in runs if run.id < f"{datetime.fromtimestamp(since, UTC):%Y%m%d-%H%M%S}"]
    return [run for run in runs if not run.is_running()]


def _is_run(path: Path) -> bool:
    info = path / "run.json"
    return os.path.isfile(info) and not (path.is_symlink() or info.is_symlink())  # noqa: PTH113 (never raises)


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
