"""Whether a path may be written. Every command that writes for the user asks here, before it does any work."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ods_agent.core.config import Settings
from ods_agent.core.config.loading import config_path
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import is_web_address

Reads = Mapping[Path, str]  # files and folders, each with what it is to the user


def what_is_read(config: Path | None, settings: Settings, earlier: Iterable[Mapping[str, Any]] = ()) -> dict[Path, str]:
    """By a run with these settings, or one that goes back to runs with the `earlier` stored settings."""
    given = [(settings.working_dir, settings.research.sources)]
    given += [(stored["working_dir"], stored["research"]["sources"]) for stored in earlier]
    return {config_path(config): "the settings file"} | {
        Path(folder, os.path.expanduser(source)): f"the source {source}"  # noqa: PTH111 (never raises)
        for folder, sources in given
        for source in sources
        if not is_web_address(source)
    }


def check_writable(path: Path, reads: Reads, objection: Callable[[Path], str | None], flag: str = "-o") -> None:
    """Raises unless the path can be written with nothing lost. The disk is left as it was.

    `objection` is asked about a file that is there and holds anything, and says why it must stay. So a source folder
    needs no search: a new file or one that ods wrote is no source, and any other is refused wherever it lies.
    """
    real = Path(os.path.realpath(path))
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            return  # a pipe or a device holds nothing
        why = _read_as(real, reads)
        if not why and real.is_file() and real.stat().st_size and (why := objection(real)):
            folders = (what for read, what in reads.items() if any(_same(read, above) for above in real.parents))
            why = next((f"is part of {what}, and {why}" for what in folders), why)
        if why:
            raise OdsError(ErrorKind.INVALID_INPUT, f"{path} {why}. Give {flag} another path.")
        _try_writing(real)
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}. Give {flag} another path."
        raise OdsError(ErrorKind.INVALID_INPUT, message) from None


def _read_as(real: Path, reads: Reads) -> str | None:
    if real.exists() and (real.parent / "run.json").is_file() and (real.parent / "steps").is_dir():
        return "belongs to the record of a run"
    return next((f"is {what}" for read, what in reads.items() if _same(read, real)), None)


def _same(one: Path, real: Path) -> bool:
    with suppress(OSError):  # this sees through hard links, and a file system that ignores letter case
        return one.samefile(real)
    return Path(os.path.realpath(one)) == real


def _try_writing(real: Path) -> None:
    if os.path.lexists(real):
        real.open("ab").close()
        tempfile.TemporaryFile(dir=real.parent).close()  # its replacement is drafted beside it
    else:
        real.touch(exist_ok=False)
        real.unlink()
