"""A run as it is shown to someone else, and what is taken out of it first."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Source
from ods_agent.core.report import Block, Report
from ods_agent.core.text import one_line
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.language import label, locale_of
from ods_agent.language.detection import language_of
from ods_agent.language.locales import english
from ods_agent.report.attached import shown_comparisons, shown_tables
from ods_agent.report.exports import saved_markdown, saved_outline
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.history import current_info
from ods_agent.runs.schema import Step

T = TypeVar("T")

_PASSWORD = re.compile(r"(?<=:)(?!//)[^/:@\s]+(?=@)")


def scrubbed(text: str) -> str:
    """For what no review has seen, such as an address or a step's summary."""
    return without_private_parts(_PASSWORD.sub(REDACTED, text))


class SharedRun:
    """As much of a run as can be read, for a file that others will see. Its report.md alone is enough."""

    def __init__(self, folder: RunFolder, warn: Callable[[str], None], cite: str | None = None) -> None:
        """`cite` is a style of references, in place of the run's own."""
        self.folder = folder
        self.info = info = _if_readable(lambda: current_info(folder), warn)
        report = _if_readable(lambda: saved_outline(folder, cite), warn)
        self.report = report = report or _stand_in(folder, info.question if info else "")
        self.language = language = report.language
        for block in report.body:
            block.text = _for_others(block.text, language)
        report.gaps = [_for_others(gap, language) for gap in report.gaps]
        report.notes = list(dict.fromkeys(_for_others(note, language) for note in report.notes))
        for comparison in report.comparisons:
            comparison.notes = [_for_others(note, language) for note in comparison.notes]
        self._folders = _folders_of(info.settings if info else {}, report)
        self.tables = shown_tables(report, self.pathless)
        self.comparisons = shown_comparisons(report, self.pathless)

    @cached_property
    def steps(self) -> list[Step]:
        return self.folder.steps() if self.info else []

    @cached_property
    def guarded(self) -> bool:
        """Whether its review held something back, or may have. Then only what the review saw is shown."""
        return not self.info or self.info.status == "withheld" or _struck_out_by_model(self.report, self.steps)

    def pathless(self, text: str) -> str:
        for folder in self._folders:
            if folder in text:
                text = re.sub(rf"(?<![\w./]){re.escape(folder)}(?![\w.-])", "…", text)
        return text

    def origin_of(self, source: Source) -> str:
        """A source's address, or a result's query. That may name what a review held back."""
        if source.query and self.guarded:
            return ""
        return one_line(self.pathless(scrubbed(source.query.sql if source.query else source.url)))


def _if_readable(read: Callable[[], T], warn: Callable[[str], None]) -> T | None:
    try:
        return read()
    except OdsError as error:
        if error.kind is not ErrorKind.NOT_FOUND:
            warn(f"{error} The document shows what could be read.")
        return None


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
    rest = re.sub(r"(?m)^([->] )?(.+)", lambda line: (line[1] or "") + _for_others(line[2], language), rest)
    body = [Block(kind="code", text=rest.strip() or title)]
    return Report(title=title.removeprefix("# "), language=language, body=body)


def _struck_out_by_model(report: Report, steps: Sequence[Step]) -> bool:
    """A reviewing model may redact words that no pattern knows. They must not come back from the sources."""
    if REDACTED not in report.model_dump_json():
        return False
    replies = [str(step.output) for step in steps if step.kind == "model" and step.name in ("review", "repair")]
    by_rule = any(step.name == "review" and step.decided_by in ("rule", "fallback") for step in steps)
    return not by_rule and (not replies or any("private" in reply for reply in replies))


def _folders_of(settings: dict[str, Any], report: Report) -> list[str]:
    """The absolute folders that a page would give away, longest first."""
    given = [*settings.get("research", {}).get("sources", []), *(source.url for source in report.sources)]
    given += [row.item for table in report.tables if table.of == "files" for row in table.rows]
    given += [path for comparison in report.comparisons for path in (comparison.old, comparison.new)]
    paths = {Path(name) for name in given if Path(name).is_absolute()}
    # A given folder keeps its own name, so that the files in it can still be told apart.
    outermost = {path.parent for path in paths if paths.isdisjoint(path.parents)}
    folders = {*outermost, Path(settings.get("working_dir", "")), Path.home()}
    spelt = {form for path in folders if path.is_absolute() and path.name for form in (str(path), path.as_posix())}
    return sorted(spelt, key=len, reverse=True)


def _for_others(remark: str, language: str) -> str:
    """One of our own remarks, less any raw error and advice about settings. Those may name servers and folders too."""
    for name, template in _remarks_for_the_user(language):
        if found := template.fullmatch(remark):
            return label(language, name, *found.groups())
    return remark


@cache
def _remarks_for_the_user(language: str) -> list[tuple[str, re.Pattern[str]]]:
    """A stored report holds only the words, so each phrase that has a label `shared_NAME` is known by its pattern."""
    phrases = english.PHRASES | getattr(locale_of(language), "PHRASES", {})
    return [
        (f"shared_{name}", re.compile("(.*?)".join(map(re.escape, re.split(r"\{\d.*?\}", phrase))), re.DOTALL))
        for name, phrase in phrases.items()
        if f"shared_{name}" in english.LABELS
    ]
