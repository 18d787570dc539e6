"""Writing files so that a reader never sees half of one."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed


def write_whole(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        write_in_place(draft, content)
        with suppress(OSError):
            shutil.copymode(path, draft)
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_in_place(path: Path, content: str | bytes) -> None:
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        path.write_text(content, encoding="utf-8", errors="replace", newline="")


# Windows refuses to replace a file while a reader or a virus scanner has it open.
@retry(retry=retry_if_exception_type(PermissionError), stop=stop_after_delay(1), wait=wait_fixed(0.05), reraise=True)
def _replace(draft: Path, path: Path) -> None:
    draft.replace(path)


def write_json(path: Path, value: Any) -> None:
    write_whole(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")


class Log:
    """JSON lines that several processes may add to. Past its size limit it starts anew and keeps one older file."""

    def __init__(self, path: Path, max_bytes: int = 5_000_000) -> None:
        self._path, self._older, self._max_bytes = path, path.with_suffix(".old.jsonl"), max_bytes

    def add(self, entry: Any) -> None:
        if not self._path.parent.exists():
            self._path.parent.mkdir(parents=True, exist_ok=True)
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
