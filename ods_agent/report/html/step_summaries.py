"""A step's own summary is English. For a page in another language it is said again, from the step's facts."""

from ods_agent.language import locale_of
from ods_agent.report.sharing import scrubbed
from ods_agent.runs.timeline import StepSummary


def is_translated(language: str) -> bool:
    return hasattr(locale_of(language), "STEP_SUMMARIES")


def summary_of(language: str, step: StepSummary) -> str:
    if not (is_translated(language) and step.summary):
        return step.summary
    words: dict[str, str] = locale_of(language).STEP_SUMMARIES
    facts = step.facts
    if step.error:
        return words.get(f"error_{step.error}", words["error"])
    if step.name in words and facts:
        return scrubbed(words[step.name].format(**facts))
    if "stop_reason" in facts:
        return words.get(f"stop_{facts['stop_reason']}", words["stop"]) if facts["stop_reason"] else words["go_on"]
    if "sufficient" in facts:
        return (
            words["sufficient"] if facts["sufficient"] else scrubbed(" ".join(facts["gaps"])) or words["insufficient"]
        )
    if "risks" in facts:
        return " ".join(facts["risks"]) or words["no_risks"]
    return words.get(f"lane_{facts.get('lane')}", "")
