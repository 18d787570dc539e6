"""Nothing is loaded just because it lies in the current folder. These hints say how to load it on purpose."""

import os
import re
import stat
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ods_agent.cli.output import tell

_OUR_CONFIG = re.compile(r"^\s*(\[(model|search|fetch|research)\]|runs_dir\b)", re.MULTILINE | re.IGNORECASE)


def hint_at_unused_files(config: Path | None, skills_dirs: list[Path] | None = None) -> None:
    from ods_agent.core.config.loading import config_path

    here = Path("config.toml")
    with suppress(OSError):
        chosen = config or os.environ.get("ODS_CONFIG") or here.resolve() == config_path().resolve()
        if not chosen and here.is_file() and _OUR_CONFIG.search(here.read_text(encoding="utf-8-sig", errors="replace")):
            tell("Hint: ./config.toml is not loaded by itself. To use it, add --config config.toml", "yellow")
        misnamed = Path(f"{config_path(config)}.txt")  # as Notepad and TextEdit save it
        if misnamed.exists() and not config_path(config).exists():
            tell(f"Hint: {misnamed} is not loaded. Remove .txt from its name.", "yellow")
    if not (skills_dirs or os.environ.get("ODS_SKILLS_DIRS")) and _holds_skills(Path("skills")):
        from ods_agent.core.config import load_settings

        if Path("skills").resolve() not in map(Path.resolve, load_settings(config).skills_dirs):
            tell("Hint: ./skills is not loaded by itself. To use it, add --skills-dir skills", "yellow")


def _holds_skills(folder: Path) -> bool:
    with suppress(OSError):
        return any(b"ods_agent" in path.read_bytes() for path in islice(folder.glob("*.py"), 5) if path.is_file())
    return False


def hint_at_piped_input(sources: list[str] | None) -> None:
    with suppress(OSError, ValueError, AttributeError):  # it may be closed
        status = os.fstat(sys.stdin.fileno())
        piped = stat.S_ISFIFO(status.st_mode) or (stat.S_ISREG(status.st_mode) and status.st_size)
        if piped and "-" not in (sources or []):
            tell("Hint: standard input is not read by itself. To use it, add --source -", "yellow")


def hint_at_files_named(question: str, sources: list[str] | None) -> None:
    for word in [] if sources else re.findall(r"[\w./\\~:-]{1,200}\.[A-Za-z]{2,4}\b", question[:1000]):
        with suppress(OSError):
            if Path(word).is_file():
                tell(f"Hint: a file is read only if it is given as a source. Add --source {word}", "yellow")
