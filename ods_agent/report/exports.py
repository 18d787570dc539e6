"""A report as it was saved. Each form needs its own file only, whatever became of the rest of the run."""

import json

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.runs.folder import RunFolder


def saved_markdown(folder: RunFolder) -> str:
    return _read(folder, "report.md")


def saved_json(folder: RunFolder) -> str:
    try:
        result = json.loads(_read(folder, "report.json")) | {"run_dir": str(folder.path)}
    except (ValueError, TypeError):
        raise OdsError(ErrorKind.UNREADABLE, f"{folder.path / 'report.json'} is damaged. Try --format md.") from None
    return json.dumps(result, ensure_ascii=False, indent=2) + "\n"


def _read(folder: RunFolder, name: str) -> str:
    try:
        return (folder.path / name).read_bytes().decode(errors="replace")
    except FileNotFoundError:
        message = f"Run {folder.id} has no {name}. If it did not finish: ods runs resume {folder.id}"
        raise OdsError(ErrorKind.NOT_FOUND, message) from None
