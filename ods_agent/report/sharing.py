"""What is taken out of a run before it is shown to someone else."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Source
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.runs.timeline import Stage, StepSummary

_PASSWORD = re.compile(r"(?<=:)(?!//)[^/:@\s]+(?=@)")


def scrubbed(text: str) -> str:
    """For what no review has seen, such as an address or a step's summary."""
    return without_private_parts(_PASSWORD.sub(REDACTED, text))


def folders_of(settings: dict[str, Any], sources: Sequence[Source]) -> list[str]:
    """The absolute folders that a page would give away, longest first."""
    given = [*settings.get("research", {}).get("sources", []), *(source.url for source in sources)]
    paths = [Path(name) for name in given if Path(name).is_absolute()]
    # A given folder keeps its own name, so that the files in it can still be told apart.
    outermost = {path.parent for path in paths if not any(other in path.parents for other in paths)}
    folders = {*outermost, Path(settings.get("working_dir", "")), Path.home()}
    spelt = {form for path in folders if path.is_absolute() and path.name for form in (str(path), path.as_posix())}
    return sorted(spelt, key=len, reverse=True)


def without_folders(text: str, folders: Sequence[str]) -> str:
    for folder in folders:
        text = re.sub(rf"(?<![\w./]){re.escape(folder)}(?![\w.-])", "…", text)
    return text


def without_settings(message: str, settings: dict[str, Any]) -> str:
    """An error or a warning may name the user's own servers and folders."""
    for value in sorted({*_places(settings), *_places(str(Path.home()))}, key=len, reverse=True):
        message = message.replace(value, "…")
    return scrubbed(message)


def shareable(stages: list[Stage], settings: dict[str, Any]) -> list[Stage]:
    def entry(step: StepSummary) -> StepSummary:
        # What a model said, what was remembered and a draft of the report have not passed the review.
        plain = step.kind == "decision" or (step.kind == "skill" and step.state != "report")
        summary = scrubbed(step.summary) if plain else ""
        if step.error:
            summary = without_settings(step.summary, settings)
        return step.model_copy(update={"subject": scrubbed(step.subject), "summary": summary})

    return [stage.model_copy(update={"steps": list(map(entry, stage.steps))}) for stage in stages]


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
