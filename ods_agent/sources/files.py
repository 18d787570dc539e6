"""The files and folders that the user named with --source. Nothing outside them can be read."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePath

from ods_agent.config import Settings
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.records import Page
from ods_agent.sources.readers import read_page

_TYPES = {
    **dict.fromkeys((".txt", ".text", ".rst"), "text/plain"),
    **dict.fromkeys((".md", ".markdown"), "text/markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
}


class GivenFiles:
    """A file goes by its path as the user would type it: the source as given, then the way down from there."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._roots = [PurePath(source).as_posix() for source in settings.research.local_sources]

    def check(self) -> None:
        for root in self._roots:
            if not self.locate(root).exists():
                message = f"--source {root} does not exist. Check the path; an address starts with http:// or https://."
                raise OdsError(ErrorKind.INVALID_INPUT, message)
            if next(self._under(root), None) is None:
                message = f"--source {root} holds no file that ods reads ({' '.join(_TYPES)}). Name another folder."
                raise OdsError(ErrorKind.INVALID_INPUT, message)

    def locate(self, name: str) -> Path:
        return Path(os.path.abspath(self._settings.working_dir / os.path.expanduser(name)))  # noqa: PTH100, PTH111

    def named(self) -> list[str]:
        """The files that were given themselves, not by their folder."""
        return [root for root in self._roots if not self.locate(root).is_dir()]

    def names(self) -> list[str]:
        return list({self.locate(name): name for root in self._roots for name in self._under(root)}.values())

    def read(self, name: str) -> Page:
        path = self.locate(name)
        if not any(path.resolve().is_relative_to(self.locate(root).resolve()) for root in self._roots):
            raise OdsError(ErrorKind.DENIED, "It lies outside the files and folders given with --source.")
        limit = self._settings.fetch.max_bytes
        try:
            if path.stat().st_size > limit:
                raise OdsError(ErrorKind.TOO_LARGE, f"It is over the limit of {limit:,} bytes (ODS_FETCH__MAX_BYTES).")
            body = path.read_bytes()
        except OSError as error:
            raise OdsError(ErrorKind.UNREADABLE, f"{error.strerror}.") from None
        return read_page(name, body, _TYPES.get(path.suffix.lower(), ""))

    def _under(self, root: str) -> Iterator[str]:
        top = self.locate(root)
        if not top.is_dir():
            yield root
        for folder, folders, files in os.walk(top):
            if "run.json" in files and "steps" in folders:  # one of our own runs: a report must not cite a report
                folders.clear()
                continue
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(folder, name) for name in sorted(files) if not name.startswith((".", "~$"))):
                if path.suffix.lower() in _TYPES and path.is_file():
                    yield (root / path.relative_to(top)).as_posix()
