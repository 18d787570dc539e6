"""Which of a folder's files are read. Globs are written as in .gitignore, and match in any letter case."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from pathspec import GitIgnoreSpec

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import SkipReason
from ods_agent.sources.formats import has_reader
from ods_agent.sources.local.git_ignores import Ignores, is_glob

_HOLDS_SECRETS = re.compile(
    r"(?i).*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|ovpn|tfvars|tfstate)(\.[\w-]+)?"
    r"|id_(rsa|dsa|ecdsa|ed25519)\w*|kubeconfig|htpasswd|shadow|wp-config\.php|service[-_]?account.*\.json"
    r"|(.*[-_. ])?(secrets?|credentials?|passwords|api[-_]?keys?)(_[\w.-]*\.json|\.(json|ya?ml|toml|ini|cfg|conf"
    r"|properties|xml|txt|csv|xlsx?))?"
)
# Known by its name, since opening a ledger would free the lock that a running batch has on it.
_LEDGER = re.compile(r"(?i).*\.(csv|tsv|xlsx|jsonl|ndjson)\.ledger(-wal|-shm|-journal)?")


@dataclass(frozen=True)
class Choice:
    """The rules that hold at one place in a folder's tree."""

    include: GitIgnoreSpec | None
    exclude: GitIgnoreSpec | None
    included_names: tuple[str, ...]  # the parts of the globs of --include
    folder: str = ""
    ignores: Ignores = field(default_factory=Ignores)

    @classmethod
    def of(cls, include: Sequence[str], exclude: Sequence[str]) -> "Choice":
        names = tuple(name for glob in include for name in glob.split("/") if name.strip("*"))
        return cls(_globs("--include", include), _globs("--exclude", exclude), names)

    def within(self, folder: str) -> "Choice":
        ignores = self.ignores if self.folder else Ignores.above(folder)
        return replace(self, folder=folder, ignores=ignores.within(folder))

    def excludes(self, *paths: str) -> bool:
        return any(self.exclude.match_file(path.lower()) for path in paths) if self.exclude else False

    def objection(self, below_source: str, as_typed: str, *, hidden: bool) -> SkipReason | None:
        """Why a file is left out, or a folder, whose paths end in a slash. A glob may match either path."""
        slash = "/" if below_source.endswith("/") else ""
        name = below_source.removesuffix("/").rpartition("/")[2]
        is_included = self.include and any(self.include.match_file(path.lower()) for path in (below_source, as_typed))
        if self.excludes(below_source, as_typed) or (self.include and not (slash or is_included)):
            return "excluded"
        if _LEDGER.fullmatch(name):
            return "own"
        reason = "hidden" if hidden else self._why_private(name, slash)
        # `--include '*.log'` asks for the logs that Git ignores. `--include '*.py'` does not ask for local settings.
        asking = (glob for glob in self.included_names if fnmatchcase(name.lower(), glob.lower()))
        if reason and not any(glob == name or self._why_private(glob, slash) for glob in asking):
            return reason
        return None if slash or is_included or has_reader(name) else "format"

    def _why_private(self, name: str, slash: str) -> SkipReason | None:
        if name.startswith("."):
            return "hidden"
        if self.ignores.match(f"{self.folder.removesuffix(os.sep)}{os.sep}{name}{slash}"):
            return "ignored"
        holds_secrets = name.lower() in ("secrets", "credentials") if slash else _HOLDS_SECRETS.fullmatch(name)
        return "secret" if holds_secrets else None


def _globs(flag: str, globs: Sequence[str]) -> GitIgnoreSpec | None:
    for glob in globs:
        if not is_glob(glob):
            raise OdsError(ErrorKind.INVALID_INPUT, f"{flag} {glob} is no glob. Write one such as '*.md' or drafts/.")
    return GitIgnoreSpec.from_lines(glob.lower().removeprefix("./") for glob in globs) if globs else None
