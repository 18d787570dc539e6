"""A report as it was saved. Each form needs its own file only, whatever became of the rest of the run."""

import json
import re
from collections.abc import Callable
from typing import TypeVar

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.report import Block, Report
from ods_agent.language import label
from ods_agent.language.detection import language_of
from ods_agent.report.markdown import to_markdown
from ods_agent.report.sharing import for_others
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.history import current_info
from ods_agent.runs.schema import RunInfo

T = TypeVar("T")


class NothingToSaveError(OdsError):
    def __init__(self, folder: RunFolder, lack: str) -> None:
        message = f"The report {lack}, so no file was written. The report is in {folder.path / 'report.md'}"
        super().__init__(ErrorKind.NOT_FOUND, message)


def saved_markdown(folder: RunFolder, cite: str | None = None) -> str:
    if cite:
        return to_markdown(_outline(folder, cite))
    return _read(folder, "report.md")


def saved_json(folder: RunFolder, cite: str | None = None) -> str:
    try:
        result = json.loads(_read(folder, "report.json")) | {"run_dir": str(folder.path)}
    except (ValueError, TypeError):
        raise OdsError(ErrorKind.UNREADABLE, f"{folder.path / 'report.json'} is damaged. Try --format md.") from None
    if cite:
        result["report"] = saved_markdown(folder, cite)
    return json.dumps(result, ensure_ascii=False, indent=2) + "\n"


def readable_parts(
    folder: RunFolder, warn: Callable[[str], None], cite: str | None = None
) -> tuple[RunInfo | None, Report]:
    """As much of the run as can be read, for a document that others will see. Its report.md alone is enough."""

    def if_readable(read: Callable[[], T]) -> T | None:
        try:
            return read()
        except OdsError as error:
            if error.kind is not ErrorKind.NOT_FOUND:
                warn(f"{error} The document shows what could be read.")
            return None

    info = if_readable(lambda: current_info(folder))
    report = if_readable(lambda: _outline(folder, cite)) or _stand_in(folder, info.question if info else "")
    for block in report.body:
        block.text = for_others(block.text, report.language)
    report.gaps = [for_others(gap, report.language) for gap in report.gaps]
    report.notes = list(dict.fromkeys(for_others(note, report.language) for note in report.notes))
    for comparison in report.comparisons:
        comparison.notes = [for_others(note, report.language) for note in comparison.notes]
    return info, report


def _outline(folder: RunFolder, cite: str | None) -> Report:
    report = folder.outline()
    report.cite = cite or report.cite
    return report


def _stand_in(folder: RunFolder, question: str) -> Report:
    """For a run without a readable outline: its Markdown as it stands, or word that it has no report."""
    try:
        markdown = saved_markdown(folder)
    except OdsError:
        if not question:
            raise
        language = language_of(question)
        body = [Block(kind="paragraph", text=label(language, "no_report"))]
        return Report(title=question, language=language, body=body)
    title, _, rest = markdown.partition("\n")
    language = language_of(title)
    rest = re.sub(r"(?m)^([->] )?(.+)", lambda line: (line[1] or "") + for_others(line[2], language), rest)
    body = [Block(kind="code", text=rest.strip() or title)]
    return Report(title=title.removeprefix("# "), language=language, body=body)


def _read(folder: RunFolder, name: str) -> str:
    try:
        return (folder.path / name).read_bytes().decode(errors="replace")
    except FileNotFoundError:
        message = f"Run {folder.id} has no {name}. If it did not finish: ods runs resume {folder.id}"
        raise OdsError(ErrorKind.NOT_FOUND, message) from None
