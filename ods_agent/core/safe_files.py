"""Writing files so that a reader never sees half of one, and so that what ods stores is private to the user."""

import json
import os
import secrets
import shutil
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

_creating = threading.Lock()


def private_folder(path: Path) -> Path:
    """Make a folder of ours if need be, and close it to other users."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    make_private(path)
    return path


def private_file(path: Path) -> Path:
    """The same for a file. SQLite gives its journals the permissions of their database."""
    # Closing a file drops the locks that SQLite holds on it in this process, so one that exists is never opened.
    with _creating, suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    make_private(path)
    return path


def make_private(path: Path) -> None:
    """If it exists and is ours to change. ODS_HOME may name a folder that is not ours alone, such as /tmp or `.`."""
    with suppress(OSError, RuntimeError):  # some file systems have no permissions, and some users no home
        mode = path.stat().st_mode
        if not mode & 0o077 or mode & stat.S_ISVTX:
            return
        if stat.S_ISREG(mode) or (stat.S_ISDIR(mode) and path.resolve() not in (Path.cwd(), Path.home())):
            path.chmod(mode & 0o700)


@contextmanager
def replacing(path: Path, *, private: bool = True) -> Iterator[Path]:
    """A draft to fill, which then takes the file's place. A file that is not private is the user's own."""
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        if not private:
            with suppress(OSError):
                shutil.copymode(path, draft)
        yield draft
        if not private:
            with draft.open("ab") as written:  # some disks say only now that they are full
                os.fsync(written.fileno())
        _replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_whole(path: Path, content: str | bytes, *, private: bool = True) -> None:
    with replacing(path, private=private) as draft:
        draft.write_bytes(as_bytes(content))


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="replace")


# Windows refuses to replace a file while a reader or a virus scanner has it open.
@retry(retry=retry_if_exception_type(PermissionError), stop=stop_after_delay(1), wait=wait_fixed(0.05), reraise=True)
def _replace(draft: Path, path: Path) -> None:
    draft.replace(path)


def write_json(path: Path, value: Any) -> None:
    try:
        content = to_json(value, indent=2)  # many times faster than `json`, which indents in Python
    except ValueError:  # half of a surrogate pair, or very deep nesting
        content = as_bytes(json.dumps(value, ensure_ascii=False, indent=2))
    write_whole(path, content + b"\n")


class Log:
    """JSON lines that several processes may add to. Past its size limit it starts anew and keeps one older file."""

    def __init__(self, path: Path, max_bytes: int = 5_000_000) -> None:
        self._path, self._older, self._max_bytes = path, path.with_suffix(".old.jsonl"), max_bytes
        self._is_private = False

    def add(self, entry: Any) -> None:
        if not (self._is_private and self._path.exists()):
            private_folder(self._path.parent)
            make_private(self._older)
            private_file(self._path)
            self._is_private = True
        with self._path.open("ab", buffering=0) as log:  # one write, so that lines do not interleave
            log.write(json.dumps(entry, ensure_ascii=False).encode(errors="replace") + b"\n")
            full = log.tell() > self._max_bytes
        if full:
            with suppress(OSError):  # another process got there first
                if self._path.stat().st_size > self._max_bytes:
                    self._path.replace(self._older)

    def entries(self) -> Iterator[Any]:
        for path in filter(Path.exists, (self._older, self._path)):
            for line in path.read_bytes().splitlines():
                with suppress(ValueError):  # cut short by a kill
                    yield json.loads(line)
