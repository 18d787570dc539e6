"""What is taken out of a run before it is shown to someone else."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ods_agent.evidence.private import private_parts
from ods_agent.redaction import REDACTED
from ods_agent.runs.timeline import Entry, Stage


def scrubbed(text: str, start: int = 0, end: int | None = None) -> str:
    """A stretch of `text` without secrets and personal identifiers, even those that reach beyond the stretch."""
    end = len(text) if end is None else end
    spans = sorted(found.span() for part in set(private_parts(text)) for found in re.finditer(re.escape(part), text))
    kept = ""
    for first, last in spans:
        if first < end and last > start:
            kept, start = kept + text[start:first] + REDACTED, last
    return kept + text[start:end]


def without_settings(message: str, settings: dict[str, Any]) -> str:
    """An error or a warning may name the user's own servers and folders."""
    for value in sorted({*_places(settings), *_places(str(Path.home()))}, key=len, reverse=True):
        message = message.replace(value, "…")
    return scrubbed(message)


def shareable(stages: list[Stage], settings: dict[str, Any]) -> list[Stage]:
    def entry(step: Entry) -> Entry:
        # What a model said, what was remembered and a draft of the report have not passed the review.
        plain = step.kind == "decision" or (step.kind == "skill" and step.state != "report")
        summary = without_settings(step.summary, settings) if step.error else scrubbed(step.summary) * plain
        warnings = [without_settings(warning, settings) for warning in step.warnings]
        return step.model_copy(update={"subject": scrubbed(step.subject), "summary": summary, "warnings": warnings})

    return [
        Stage(
            state=stage.state,
            steps=[entry(step) for step in stage.steps],
            warnings=[without_settings(warning, settings) for warning in stage.warnings],
        )
        for stage in stages
    ]


def _places(value: Any) -> Iterator[str]:
    """The addresses, their hosts and the absolute paths among the settings. The report names its sources anyway."""
    if isinstance(value, dict):
        yield from _places([item for name, item in value.items() if name != "research"])
    elif isinstance(value, list):
        yield from (place for item in value for place in _places(item))
    elif isinstance(value, str) and (address := re.match(r"\w+://(?:[^/]*@)?([^/]+)", value)):
        yield from (value.rstrip("/"), address[0], address[1])
    elif isinstance(value, str) and Path(value).is_absolute() and Path(value).name:
        yield value
