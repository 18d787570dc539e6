"""The files that a wildcard stands for. The user has named none of them, so the rules of their folder hold."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import SkipReason
from ods_agent.core.text import is_web_address, printable, shorten
from ods_agent.evidence.skipped_files import account_of
from ods_agent.sources.local.choosing import Choice
from ods_agent.sources.local.files import is_hidden, is_link
from ods_agent.sources.local.own_reports import is_own_report
from ods_agent.sources.local.skipped import Skipped, tally

_WILD = re.compile(r"[*?[]")
_LARGEST_REPORT = 20_000_000  # bytes


def expanded(source: str, warn: Callable[[str], None]) -> list[str]:
    """The source itself if it is no wildcard, or matches nothing."""
    if is_web_address(source) or os.path.lexists(source) or not _WILD.search(source):
        return [source]
    parts = Path(source).parts
    fixed = next(at for at, part in enumerate(parts) if _WILD.search(part))
    folder, globs = Path(os.path.expanduser(Path(*parts[:fixed]))), parts[fixed:]  # noqa: PTH111 (never raises)
    # As with --include, `*.log` asks for the logs that Git ignores, and `*.py` does not ask for local settings.
    choice = Choice(None, None, tuple(glob for glob in globs if glob.strip("*")))
    found = list(_matches(folder, globs, choice))
    names = [name for name in found if isinstance(name, str)]
    if skipped := [item for item in found if isinstance(item, Skipped)]:
        listed = shorten(printable(", ".join(item.name for item in skipped)), 300)
        said = f"{account_of(tally(skipped), 'en')} To read one, give --source its name: {listed}"
        if not names:
            raise OdsError(ErrorKind.INVALID_INPUT, f"--source {source} matches no file that ods reads. {said}")
        warn(f"--source {source}: {said}")
    return names or [source]


def _matches(folder: Path, globs: tuple[str, ...], choice: Choice) -> Iterator[str | Skipped]:
    entries: list[os.DirEntry[str]] = []
    with suppress(OSError), os.scandir(folder) as listing:
        entries = sorted((entry for entry in listing if fnmatch(entry.name, globs[0])), key=lambda entry: entry.name)
    choice = choice.within(os.path.realpath(folder))
    for entry in entries:
        path, slash = folder / entry.name, "/" * os.path.isdir(entry)  # noqa: PTH112 (never raises)
        if globs[1:] and not slash:
            continue
        if reason := _objection(entry, slash, choice):
            yield Skipped(f"{path}{slash}", reason)
        elif globs[1:]:
            yield from _matches(path, globs[1:], choice)
        else:
            yield str(path)


def _objection(entry: os.DirEntry[str], slash: str, choice: Choice) -> SkipReason | None:
    reason = choice.objection(entry.name + slash, entry.name + slash, hidden=is_hidden(entry))
    if reason not in (None, "format"):
        return reason
    if is_link(entry):
        return "link"
    with suppress(OSError):  # reading it will say what is wrong
        if entry.is_file() and entry.stat().st_size <= _LARGEST_REPORT and is_own_report(Path(entry).read_bytes()):
            return "own"
        if slash and Path(entry, "run.json").is_file() and Path(entry, "steps").is_dir():
            return "own"
    return None
