"""What is taken out of a run before it is shown to someone else."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ods_agent.core.keys import REDACTED
from ods_agent.core.report import Report
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.language import label, locale_of
from ods_agent.language.locales import english
from ods_agent.runs.schema import RunInfo, Step

_PASSWORD = re.compile(r"(?<=:)(?!//)[^/:@\s]+(?=@)")


def scrubbed(text: str) -> str:
    """For what no review has seen, such as an address or a step's summary."""
    return without_private_parts(_PASSWORD.sub(REDACTED, text))


def is_guarded(info: RunInfo | None, report: Report, steps: Sequence[Step]) -> bool:
    """Whether its review held something back, or may have. Then only what the review saw is shown."""
    return not info or info.status == "withheld" or _struck_out_by_model(report, steps)


def _struck_out_by_model(report: Report, steps: Sequence[Step]) -> bool:
    """A reviewing model may redact words that no pattern knows. They must not come back from the sources."""
    if REDACTED not in report.model_dump_json():
        return False
    replies = [str(step.output) for step in steps if step.kind == "model" and step.name in ("review", "repair")]
    by_rule = any(step.name == "review" and step.decided_by in ("rule", "fallback") for step in steps)
    return not by_rule and (not replies or any("private" in reply for reply in replies))


def folders_of(settings: dict[str, Any], report: Report) -> list[str]:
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


def without_folders(text: str, folders: Sequence[str]) -> str:
    for folder in folders:
        if folder in text:
            text = re.sub(rf"(?<![\w./]){re.escape(folder)}(?![\w.-])", "…", text)
    return text


def for_others(remark: str, language: str) -> str:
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
