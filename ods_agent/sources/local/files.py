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
from ods_agent.core.records import Page
from ods_agent.language import in_any_language
from ods_agent.sources.formats import read_page

_TYPES = {
    **dict.fromkeys((".txt", ".text", ".rst"), "text/plain"),
    **dict.fromkeys((".md", ".markdown"), "text/markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    ".pdf": "application/pdf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
# A reader would expect these to be read, so passing over them is worth a warning.
_OTHER_DOCUMENTS = (".doc", ".rtf", ".odt", ".pages", ".epub", ".ppt", ".pptx", ".xls", ".xlsx", ".csv")
_OWN_REPORT = re.compile(rf"\n## {in_any_language('sources')}\n\n(- \[\d+\] .{{1,800}}?, [<`].*+\n)++\Z".encode())
_OWN_PAGE = b'<meta name="generator" content="ods">'
_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")
_MOST_NAMED = 5


@dataclass(frozen=True)
class File:
    name: str  # its path as the user would type it: the source as given, then the way down from there
    path: str  # with every link resolved
    stamp: str  # this changes whenever reading it could give another text
    in_folder: bool  # as against named by the user
    size: int


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


class GivenFiles:
    def __init__(self, settings: Settings) -> None:
        self._settings, self.redactor = settings, settings.redactor
        roots = [_spelt(PurePath(source).as_posix()) for source in settings.research.local_sources]
        self._roots = {root: self._resolve(root) for root in roots}
        self._cache = os.path.realpath(user_folder("cache"))

    def check(self) -> None:
        for root, path in self._roots.items():
            if not os.path.lexists(path):
                message = f"--source {root} does not exist. Check the path; an address starts with http:// or https://."
                raise OdsError(ErrorKind.INVALID_INPUT, message)
            if next(self._under(root), None) is None:
                message = (
                    f"--source {root} holds no file that ods reads ({' '.join(_TYPES)}), hidden files and its own runs "
                    "aside. Name another folder."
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
        return list(files.values()), skipped

    def find(self, name: str) -> File:
        path = self._resolve(name)
        if not self._holds(path):
            raise OdsError(ErrorKind.DENIED, "It lies outside the given sources. Add it or its folder with --source.")
        return self._file(name, path)

    def _resolve(self, name: str) -> str:
        path = self._settings.working_dir / os.path.expanduser(name)  # noqa: PTH111 (never raises)
        raw = _ESCAPED_BYTE.sub(lambda byte: chr(0xDC00 + int(byte[1], 16)), str(path))
        return os.path.realpath(path if os.path.lexists(path) else raw)

    def _holds(self, path: str) -> bool:
        return any(PurePath(path).is_relative_to(root) for root in self._roots.values())

    def _file(self, name: str, path: str) -> File:
        with _as_unreadable():
            status = os.stat(path)  # noqa: PTH116 (a Path for each file would double the time of a scan)
        if not stat.S_ISREG(status.st_mode):  # reading a pipe or a device might never end
            raise OdsError(ErrorKind.UNREADABLE, "It is not a regular file. Save its text to one.")
        if status.st_size > (limit := self._settings.fetch.max_bytes):
            raise OdsError(ErrorKind.TOO_LARGE, f"It is over the limit of {limit:,} bytes (ODS_FETCH__MAX_BYTES).")
        in_folder = path not in self._roots.values()
        if in_folder and name.lower().endswith(_OTHER_DOCUMENTS):
            raise OdsError(ErrorKind.UNREADABLE, "Its format is not one that ods reads. Save it as DOCX, PDF or text.")
        # The change time also moves with permissions, and when a tool sets the modification time back.
        stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {in_folder}"
        return File(name, path, stamp, in_folder, status.st_size)

    def _under(self, root: str) -> Iterator[File | Skipped]:
        waiting = [(root, self._roots[root])]
        while waiting:
            name, path = waiting.pop()
            try:
                if os.path.isdir(path):  # noqa: PTH112
                    entries, links = self._entries(path)
                    prefix = "" if name == "." else name.removesuffix("/") + "/"
                    waiting += [(prefix + _spelt(entry.name), entry.path) for entry in reversed(entries)]
                    for link in links:
                        yield Skipped(prefix + _spelt(link), "It links out of the sources. Give it with --source.")
                else:
                    yield self._file(name, path)
            except OdsError as error:
                yield Skipped(name, error.message)

    def _entries(self, folder: str) -> tuple[list[os.DirEntry[str]], list[str]]:
        """What to visit in a folder, and the links that lead outside. Following none rules out loops and repeats."""
        with _as_unreadable(), os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
            if folder == self._cache or {"run.json", "steps"} <= {entry.name for entry in entries}:
                return [], []  # a report must not cite an earlier report
            wanted = [e for e in entries if (_is_document(e.name) or os.path.isdir(e)) and not _is_hidden(e)]  # noqa: PTH112
            links = [entry for entry in wanted if _is_link(entry)]
            outward = [link.name for link in links if not self._holds(os.path.realpath(link))]
            return [entry for entry in wanted if not _is_link(entry)], outward


def bytes_of(file: File) -> bytes:
    with _as_unreadable():
        return Path(file.path).read_bytes()


def page_of(file: File, body: bytes) -> Page:
    if file.in_folder and (_OWN_PAGE in body[:200] or _OWN_REPORT.search(body)):
        raise OdsError(ErrorKind.UNREADABLE, "It is an earlier report by ods. To read it, give it with --source.")
    return read_page(file.name, body, _type_of(file.name), quickly=file.in_folder)


def warning_about(skipped: list[Skipped]) -> str:
    """One warning, however many there are."""
    lines = sorted({f"{item.name}: {item.reason}" for item in skipped})
    if len(lines) == 1:
        return f"Skipped {lines[0]}"
    rest = f" And {len(lines) - _MOST_NAMED:,} more." if len(lines) > _MOST_NAMED else ""
    return f"Skipped {len(lines):,} files. {' '.join(lines[:_MOST_NAMED])}{rest}"


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = ErrorKind.NOT_FOUND if isinstance(error, FileNotFoundError) else ErrorKind.UNREADABLE
        raise OdsError(kind, f"{error.strerror}.") from None


def _type_of(name: str) -> str:
    return _TYPES.get(name[name.rfind(".") :].lower(), "")


def _is_document(name: str) -> bool:
    return name.lower().endswith((*_TYPES, *_OTHER_DOCUMENTS))


def _spelt(name: str) -> str:
    r"""A name that can be printed and stored: bytes that are not text become \xe9 and the like."""
    return re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", name)


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    """By its name, as Word's lock files too, or by the attribute that Windows uses."""
    return entry.name.startswith((".", "~$")) or bool(
        _on_windows(entry, "st_file_attributes") & stat.FILE_ATTRIBUTE_HIDDEN
    )


def _is_link(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() or _on_windows(entry, "st_reparse_tag") == 0xA0000003  # a junction


def _on_windows(entry: os.DirEntry[str], attribute: str) -> int:
    return int(getattr(entry.stat(follow_symlinks=False), attribute)) if hasattr(os.stat_result, attribute) else 0
