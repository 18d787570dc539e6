"""The timeline's words. A step's own summary is English and may hold a raw error, so they are made from its facts."""

from ods_agent.language import label
from ods_agent.report.sharing import scrubbed
from ods_agent.runs.schema import RunInfo
from ods_agent.runs.timeline import StepSummary


def name_of(language: str, step: StepSummary) -> str:
    """A skill of the user's own goes by its name."""
    return label(language, step.name) if step.kind == "skill" else _first_label(language, step.name, "other_step")


def summary_of(language: str, step: StepSummary) -> str:
    facts = step.facts
    if step.error:
        return _first_label(language, f"error_{step.error}", "error")
    if "items" in facts:
        return label(language, "did_ask_item", facts["items"], facts["failed"])
    if "count" in facts:
        return scrubbed(label(language, f"did_{step.name}", facts["count"], facts.get("title")))
    if "stop_reason" in facts:
        return _stopped(language, facts["stop_reason"]) if facts["stop_reason"] else label(language, "go_on")
    if facts.get("sufficient"):
        return label(language, "sufficient")
    if "sufficient" in facts:
        return scrubbed(" ".join(facts.get("gaps", []))) or label(language, "insufficient")
    if "risks" in facts:
        return scrubbed(" ".join(facts["risks"])) or label(language, "no_risks")
    return _first_label(language, f"lane_{facts.get('lane')}")


def why_it_stopped(language: str, info: RunInfo) -> str:
    """Empty while it is running."""
    return _stopped(language, info.stop_reason) if info.stop_reason else ""


def _stopped(language: str, reason: str) -> str:
    return label(language, "stopped", _first_label(language, f"stop_{reason}", f"error_{reason}", "error"))


def _first_label(language: str, *names: str) -> str:
    return next((words for name in names if (words := label(language, name)) != name), "")
