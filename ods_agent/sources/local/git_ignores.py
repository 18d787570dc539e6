"""What Git would ignore. Git itself is not run, since a stranger's repository can make it run commands."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from pathspec import GitIgnoreSpec

_LARGEST = 1_000_000
_EXCLUDES_FILE = re.compile(r'(?im)^\s*excludesfile\s*=\s*"?([^"#;\n]+?)"?\s*(?:[#;].*)?$')


@dataclass(frozen=True)
class Ignores:
    lists: tuple[tuple[str, GitIgnoreSpec], ...] = ()  # each with the folder that it holds for; the last is strongest

    @classmethod
    def above(cls, folder: str) -> "Ignores":
        """Those of its repository. The user has named the folder, so a line that ignores all of it does not count."""
        outer = Path(folder).parents
        root = next((path for path in [Path(folder), *outer] if os.path.lexists(path / ".git")), None)
        if not root:
            return cls()
        files = [(root, _users_own_list(root)), (root, _git_folder(root) / "info" / "exclude")]
        files += [(path, path / ".gitignore") for path in reversed(outer) if path.is_relative_to(root)]
        lists = []
        for start, file in files:
            named = f"{PurePath(folder).relative_to(start).as_posix()}/"
            lines = [line for line in _globs_in(file) if named == "./" or not _ignores(line, named)]
            lists.append((_as_prefix(str(start)), GitIgnoreSpec.from_lines(lines)))
        return cls(tuple(lists))

    def within(self, folder: str) -> "Ignores":
        path = Path(folder, ".gitignore")
        if os.path.islink(path) or not (lines := list(_globs_in(path))):  # noqa: PTH114 (never raises)
            return self
        return Ignores((*self.lists, (_as_prefix(folder), GitIgnoreSpec.from_lines(lines))))

    def match(self, path: str) -> bool:
        """The path of a folder ends in a slash."""
        for prefix, spec in reversed(self.lists):
            if (ignored := spec.check_file(path.removeprefix(prefix)).include) is not None:
                return ignored
        return False


def is_glob(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _ignores(line: str, path: str) -> bool:
    return GitIgnoreSpec.from_lines([line]).match_file(path)


def _as_prefix(folder: str) -> str:
    return folder.removesuffix(os.sep) + os.sep


def _git_folder(root: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that points to it."""
    own = root / _text_of(root / ".git").removeprefix("gitdir:").strip() if _text_of(root / ".git") else root / ".git"
    return own / _text_of(own / "commondir").strip()


def _users_own_list(root: Path) -> Path:
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (never raises)
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
    settings = (folder / "config", home / ".gitconfig", _git_folder(root) / "config")
    named = [name for file in settings for name in _EXCLUDES_FILE.findall(_text_of(file))]
    return root / os.path.expanduser(named[-1]) if named else folder / "ignore"  # noqa: PTH111


def _globs_in(file: Path) -> Iterator[str]:
    return filter(is_glob, _text_of(file).splitlines())


def _text_of(file: Path) -> str:
    """Nothing if it cannot be read."""
    try:
        is_usable = file.is_file() and file.stat().st_size <= _LARGEST
        return file.read_text(encoding="utf-8-sig", errors="replace") if is_usable else ""
    except (OSError, ValueError):
        return ""
