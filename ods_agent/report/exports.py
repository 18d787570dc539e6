"""A report as it was saved. Each form needs its own file only, whatever became of the rest of the run."""

import json

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.report import Report
from ods_agent.report.markdown import to_markdown
from ods_agent.runs.folder import RunFolder


class NothingToSaveError(OdsError):
    def __init__(self, folder: RunFolder, lack: str) -> None:
        message = f"The report {lack}, so no file was written. The report is in {folder.path / 'report.md'}"
        super().__init__(ErrorKind.NOT_FOUND, message)


def saved_markdown(folder: RunFolder, cite: str | None = None) -> str:
    if cite:
        return to_markdown(saved_outline(folder, cite))
    return _read(folder, "report.md")


def saved_json(folder: RunFolder, cite: str | None = None) -> str:
    try:
        result = json.loads(_read(folder, "report.json")) | {"run_dir": str(folder.path)}
    except (ValueError, TypeError):
        raise OdsError(ErrorKind.UNREADABLE, f"{folder.path / 'report.json'} is damaged. Try --format md.") from None
    if cite:
        result["report"] = saved_markdown(folder, cite)
    return json.dumps(result, ensure_ascii=False, indent=2) + "\n"


def saved_outline(folder: RunFolder, cite: str | None) -> Report:
    report = folder.outline()
    report.cite = cite or report.cite
    return report


def _read(folder: RunFolder, name: str) -> str:
    try:
        return (folder.path / name).read_bytes().decode(errors="replace")
    except FileNotFoundError:
        message = f"Run {folder.id} has no {name}. If it did not finish: {folder.resume_command}"
        raise OdsError(ErrorKind.NOT_FOUND, message) from None
