"""Nothing is loaded just because it lies in the current folder. These hints say how to load it on purpose."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ods_agent.cli.output import tell

_OUR_CONFIG = re.compile(r"^\s*(\[(model|search|fetch|research)\]|runs_dir\b)", re.MULTILINE)


def hint_at_unused_files(config: Path | None) -> None:
    from ods_agent.config.loading import config_path

    here = Path("config.toml")
    with suppress(OSError):
        chosen = config or os.environ.get("ODS_CONFIG") or here.resolve() == config_path().resolve()
        if not chosen and here.is_file() and _OUR_CONFIG.search(here.read_text(encoding="utf-8-sig", errors="replace")):
            tell("Hint: ./config.toml is not loaded by itself. To use it, add --config config.toml", "yellow")
