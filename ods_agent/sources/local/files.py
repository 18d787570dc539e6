"""The files and folders that the user named with --source. Nothing outside them can be read."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from ods_agent.core.config import Settings
from ods_agent.core.config.settings import user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page, Redact
from ods_agent.evidence.secrets import redacted_page
from ods_agent.evidence.skipped_files import account_of
from ods_agent.sources.formats import read_page
from ods_agent.sources.local.choosing import Choice
from ods_agent.sources.local.own_reports import is_own_report
from ods_agent.sources.local.piped import piped_path
from ods_agent.sources.local.skipped import Skipped, tally

OWN_OUTPUT = "It is an earlier report by ods. To read it, give it with --source."
_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")


@dataclass(frozen=True)
class File:
    name: str  # its path as the user would type it: the source as given, then the way down from there
    path: str  # with every link resolved
    stamp: str  # this changes whenever reading it could give another text
    in_folder: bool  # as against named by the user
    size: int
    redact: Redact
    is_alone: bool  # it is the only file given


class GivenFiles:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        roots = [_spelt(PurePath(source).as_posix()) for source in settings.research.local_sources]
        self._choice = Choice.of(settings.research.include, settings.research.exclude)
        paths = {root: self.resolve(root) for root in roots}
        self._roots = {
            root: path
            for root, path in paths.items()
            if not self._choice.excludes(root + "/" * os.path.isdir(path))  # noqa: PTH112 (never raises)
        }
        self._ours = {os.path.realpath(user_folder(kind)) for kind in ("config", "data", "cache")}

    def check(self, *, may_be_gone: bool = False) -> None:
        """A source that an earlier run had `may_be_gone`. Then the report says so, and the others are read."""
        if self.settings.research.local_sources and not self._roots:
            raise OdsError(ErrorKind.INVALID_INPUT, "--exclude leaves none of the sources. Give a narrower glob.")
        for root, path in self._roots.items():
            if not os.path.lexists(path) and piped_path(root):
                raise OdsError(ErrorKind.INVALID_INPUT, "That run's standard input is gone. Pipe it in again.")
            if not (may_be_gone or os.path.lexists(path)):
                message = f"--source {root} does not exist. Check the path; an address starts with http:// or https://."
                raise OdsError(ErrorKind.INVALID_INPUT, message)
            if not any(isinstance(found, File) or found.reason == "unreadable" for found in self._under(root)):
                passed_over = account_of(tally(self.scan()[1]), "en")
                advice = "Name another folder or a file, or choose files with --include."
                message = " ".join(
                    filter(None, [f"--source {root} holds no file that ods reads.", passed_over, advice])
                )
                raise OdsError(ErrorKind.INVALID_INPUT, message)

    def named(self) -> list[str]:
        """The files that were given themselves, not by their folder."""
        return [root for root, path in self._roots.items() if not os.path.isdir(path)]  # noqa: PTH112 (never raises)

    def scan(self) -> tuple[list[File], list[Skipped]]:
        """Every file once, in a fixed order, and what must be passed over."""
        files: dict[str, File] = {}
        skipped = []
        for root in dict.fromkeys([*self.named(), *self._roots]):
            for found in self._under(root):
                if isinstance(found, File):
                    files.setdefault(found.path, found)
                else:
                    skipped.append(found)
        chosen = {file.name for file in files.values()}
        return list(files.values()), [item for item in dict.fromkeys(skipped) if item.name not in chosen]

    def find(self, name: str) -> File:
        path = self.resolve(name)
        if not self._roots_of(path):
            raise OdsError(ErrorKind.DENIED, "It lies outside the given sources. Add it or its folder with --source.")
        if not any(self._yields(root, path) for root in self._roots):
            raise OdsError(ErrorKind.DENIED, "Its folder's rules leave it out. Name the file itself with --source.")
        if not any(os.path.lexists(root) or root == path for root in self._roots_of(path)):
            raise OdsError(ErrorKind.UNREADABLE, "Its whole folder is missing. Check that it is in place.")
        return self._file(name, path)

    def _yields(self, root: str, path: str) -> bool:
        """Whether a scan of this source would come to the file."""
        folder, choice, below = PurePath(self._roots[root]), self._choice, ""
        if not PurePath(path).is_relative_to(folder):
            return False
        names = PurePath(path).relative_to(folder).parts
        for depth, name in enumerate(names, 1):
            choice, below = choice.within(str(folder)), below + _spelt(name) + "/" * (depth < len(names))
            if choice.objection(below, _typed(root, below), hidden=False) not in (None, "format"):
                return False
            folder /= name
        return True

    def resolve(self, name: str) -> str:
        path = piped_path(name) or self.settings.working_dir / os.path.expanduser(name)  # noqa: PTH111 (never raises)
        raw = _ESCAPED_BYTE.sub(lambda byte: chr(0xDC00 + int(byte[1], 16)), str(path))
        return os.path.realpath(path if os.path.lexists(path) else raw)

    def _roots_of(self, path: str) -> list[str]:
        return [root for root in self._roots.values() if PurePath(path).is_relative_to(root)]

    def _file(self, name: str, path: str) -> File:
        with _as_unreadable():
            status = os.stat(path)  # noqa: PTH116 (a Path for each file would double the time of a scan)
        if not stat.S_ISREG(status.st_mode):  # reading a pipe or a device might never end
            raise OdsError(ErrorKind.UNREADABLE, "It is not a regular file. Save its text to one.")
        if status.st_size > (limit := self.settings.fetch.max_bytes):
            raise OdsError(ErrorKind.TOO_LARGE, f"It is over the limit of {limit:,} bytes (ODS_FETCH__MAX_BYTES).")
        in_folder = path not in self._roots.values()
        # The change time also moves with permissions, and when a tool sets the modification time back.
        level = self.settings.research.redact
        stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {in_folder} {level}"
        return File(name, path, stamp, in_folder, status.st_size, level, not in_folder and len(self._roots) == 1)

    def _under(self, root: str) -> Iterator[File | Skipped]:
        waiting = [(root, self._roots[root], "", self._choice)]
        while waiting:
            name, path, below, choice = waiting.pop()
            try:
                if not os.path.isdir(path):  # noqa: PTH112
                    yield self._file(name, path)
                    continue
                choice, inside = choice.within(path), []
                for entry in self._entries(path):
                    slash = "/" if os.path.isdir(entry) else ""  # noqa: PTH112
                    own = _spelt(entry.name)
                    typed = _typed(name, own)
                    reason = choice.objection(below + own + slash, typed + slash, hidden=is_hidden(entry))
                    if reason:
                        yield Skipped(typed + slash, reason)
                    elif not is_link(entry):  # following none rules out loops and repeats
                        inside.append((typed, entry.path, below + own + slash, choice))
                    elif not self._roots_of(os.path.realpath(entry)):
                        yield Skipped(typed + slash, "link", "It links out of the sources. Give it with --source.")
                waiting += reversed(inside)
            except OdsError as error:
                yield Skipped(name, "unreadable", error.message)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        with _as_unreadable(), os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        is_ours = folder in self._ours or {"run.json", "steps"} <= {entry.name for entry in entries}
        if is_ours and folder not in self._roots.values():
            return []  # a report must not cite an earlier report
        return entries


def bytes_of(file: File) -> bytes:
    with _as_unreadable():
        return Path(file.path).read_bytes()


def page_of(file: File, body: bytes, *, in_full: bool = False) -> Page:
    if file.in_folder and is_own_report(body):
        raise OdsError(ErrorKind.UNREADABLE, OWN_OUTPUT)
    name = "Standard input" if piped_path(file.name) else file.name
    page = read_page(name, body, quickly=file.in_folder, in_full=in_full)
    return redacted_page(page, file.redact).model_copy(update={"url": file.name})


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = ErrorKind.NOT_FOUND if isinstance(error, FileNotFoundError) else ErrorKind.UNREADABLE
        raise OdsError(kind, f"{error.strerror}.") from None


def _typed(folder: str, below: str) -> str:
    return below if folder == "." else f"{folder.removesuffix('/')}/{below}"


def _spelt(name: str) -> str:
    r"""A name that can be printed and stored: bytes that are not text become \xe9 and the like."""
    return re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", name)


def is_hidden(entry: os.DirEntry[str]) -> bool:
    """By its name, as Word's lock files too, or by the attribute that Windows uses."""
    return entry.name.startswith((".", "~$")) or bool(
        _on_windows(entry, "st_file_attributes") & stat.FILE_ATTRIBUTE_HIDDEN
    )


def is_link(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() or _on_windows(entry, "st_reparse_tag") == 0xA0000003  # a junction


def _on_windows(entry: os.DirEntry[str], attribute: str) -> int:
    return int(getattr(entry.stat(follow_symlinks=False), attribute)) if hasattr(os.stat_result, attribute) else 0
