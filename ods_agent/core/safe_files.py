"""Writing files so that a reader never sees half of one, and so that what ods stores is private to the user."""

import json
import os
import secrets
import shutil
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_json

_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
_REPLACE_TRIES, _REPLACE_PAUSE = 20, 0.05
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
def replacing(path: Path, *, private: bool) -> Iterator[Path]:
    """A draft to fill, which then takes the file's place. A file that is not private is the user's own."""
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        if not private:
            draft.touch(0o666, exist_ok=False)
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
        append(draft, content)


def append(path: Path, content: str | bytes) -> None:
    """A new file is private. A file object would make twice the system calls, and each lets another thread in."""
    descriptor, rest = os.open(path, _APPEND, 0o600), memoryview(as_bytes(content))
    try:
        while rest:
            rest = rest[os.write(descriptor, rest) :]
    finally:
        os.close(descriptor)


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="replace")


def _replace(draft: Path, path: Path) -> None:
    """A run replaces some fifty files, for which the set-up of `tenacity` would cost as much as the work."""
    for _ in range(_REPLACE_TRIES):
        with suppress(PermissionError):  # on Windows, while a reader or a virus scanner has it open
            draft.replace(path)
            return
        time.sleep(_REPLACE_PAUSE)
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
            make_private(self._path)
            self._is_private = True
        append(self._path, json.dumps(entry, ensure_ascii=False) + "\n")  # in one write, so lines do not interleave
        with suppress(OSError):  # another process got there first
            if self._path.stat().st_size > self._max_bytes:
                self._path.replace(self._older)

    def entries(self) -> Iterator[Any]:
        for path in filter(Path.exists, (self._older, self._path)):
            for line in path.read_bytes().splitlines():
                with suppress(ValueError):  # cut short by a kill
                    yield json.loads(line)
