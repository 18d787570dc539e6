"""Which of a folder's files are read. Globs are written as in .gitignore, and match in any letter case."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pathspec import GitIgnoreSpec

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import SkipReason
from ods_agent.sources.formats import has_reader

_HOLDS_SECRETS = re.compile(
    r"(?i).*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|ovpn|tfvars|tfstate)(\.[\w-]+)?"
    r"|id_(rsa|dsa|ecdsa|ed25519)\w*|kubeconfig|htpasswd|shadow|wp-config\.php|service[-_]?account.*\.json"
    r"|(.*[-_. ])?(secrets?|credentials?|passwords|api[-_]?keys?)(_[\w.-]*\.json|\.(json|ya?ml|toml|ini|cfg|conf"
    r"|properties|xml|txt|csv|xlsx?))?"
)
_LARGEST_GITIGNORE = 1_000_000


@dataclass(frozen=True)
class Choice:
    """The rules that hold at one place in a folder's tree."""

    include: GitIgnoreSpec | None
    exclude: GitIgnoreSpec | None
    ignores: tuple[tuple[str, GitIgnoreSpec], ...] = ()  # each with the path of its folder, outermost first

    @classmethod
    def of(cls, include: Sequence[str], exclude: Sequence[str]) -> "Choice":
        return cls(_globs("--include", include), _globs("--exclude", exclude))

    def within(self, folder: str, below_source: str) -> "Choice":
        """With the folder's own .gitignore, if it has one that can be read."""
        path = Path(folder, ".gitignore")
        try:
            if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_GITIGNORE:
                return self
            lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        except OSError:
            return self
        spec = GitIgnoreSpec.from_lines(filter(_is_glob, lines))
        return replace(self, ignores=(*self.ignores, (below_source, spec)))

    def objection(self, below_source: str, as_typed: str, *, hidden: bool) -> SkipReason | None:
        """Why a file is left out, or a folder, whose paths end in a slash. A glob may match either path."""
        paths, is_folder = (below_source.lower(), as_typed.lower()), below_source.endswith("/")
        if self.exclude and any(map(self.exclude.match_file, paths)):
            return "excluded"
        if self.include and not is_folder:
            return None if any(map(self.include.match_file, paths)) else "excluded"
        name = below_source.removesuffix("/").rpartition("/")[2]
        if hidden:
            return "hidden"
        if self._is_ignored(below_source):
            return "ignored"
        if is_folder:
            return "secret" if name.lower() in ("secrets", "credentials") else None
        if _HOLDS_SECRETS.fullmatch(name):
            return "secret"
        return None if has_reader(name) else "format"

    def _is_ignored(self, path: str) -> bool:
        for folder, spec in reversed(self.ignores):
            if (ignored := spec.check_file(path.removeprefix(folder)).include) is not None:
                return ignored
        return False


def _globs(flag: str, globs: Sequence[str]) -> GitIgnoreSpec | None:
    for glob in globs:
        if not _is_glob(glob):
            raise OdsError(ErrorKind.INVALID_INPUT, f"{flag} {glob} is no glob. Write one such as '*.md' or drafts/.")
    return GitIgnoreSpec.from_lines(glob.lower().removeprefix("./") for glob in globs) if globs else None


def _is_glob(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
