"""The local files that an answer rests on, and whether they are still as they were."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ods_agent.core.base import Record
from ods_agent.core.config import Settings
from ods_agent.core.errors import OdsError
from ods_agent.core.text import is_file
from ods_agent.runs.folder import RunFolder
from ods_agent.sources.local.files import File, GivenFiles, bytes_of, page_of
from ods_agent.sources.local.own_reports import digest_of
from ods_agent.sources.local.piped import piped_path


class SeenFile(Record):
    name: str  # as it is cited
    path: str
    digest: str  # of its bytes, so that a file that was only touched or copied costs nothing
    unreadable: bool = False  # of a named source


def files_seen(read: Sequence[str], began: float, settings: Settings) -> list[SeenFile]:
    """Those that were read for an answer since `began`, and those that were named for it."""
    given = GivenFiles(settings)
    seen, named = [], given.named()
    for name in dict.fromkeys([*read, *named]):
        if is_file(name) and not piped_path(name):
            path = given.resolve(name)
            digest = "edited during the run" if _was_changed(path, began) else _digest(path)
            unreadable = name in named and name not in read and not _can_read(name, given)
            seen.append(SeenFile(name=name, path=path, digest=digest, unreadable=unreadable))
    return seen


def has_changed(file: SeenFile, given: GivenFiles | None) -> bool:
    """It is looked for by its name first, since the whole project may have moved."""
    path = file.name if os.path.lexists(file.name) else file.path
    return _digest(path) != file.digest or bool(file.unreadable and given and _can_read(file.name, given))


def read_an_older_file(run: RunFolder, settings: Settings) -> bool:
    """Whether going on with this run would answer from a file as it no longer is."""
    given, steps = GivenFiles(settings), (step for step in run.steps() if step.name == "read_file")
    return any(_was_changed(given.resolve(step.input["path"]), step.started.timestamp()) for step in steps)


def _was_changed(path: str, since: float) -> bool:
    try:
        status = Path(path).stat()
    except OSError:
        return True
    return any(since < moment <= time.time() for moment in (status.st_mtime, status.st_ctime))


def _digest(path: str) -> str:
    """Nothing if it cannot be opened."""
    with suppress(OSError):
        status = Path(path).stat()
        return _digest_at(path, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size))
    return ""


@lru_cache(maxsize=10_000)
def _digest_at(path: str, _stamp: tuple[int, ...]) -> str:
    return digest_of(Path(path))[:20] if Path(path).is_file() else ""


def _can_read(name: str, given: GivenFiles) -> bool:
    with suppress(OdsError):
        return _has_a_page(given.find(name))
    return False


@lru_cache(maxsize=1_000)
def _has_a_page(file: File) -> bool:
    with suppress(OdsError):
        return bool(page_of(file, bytes_of(file)))
    return False
