"""Comparing two versions of a document: as the whole job, or as a source that a model may plan for."""

from ods_agent.core.config.settings import ResearchSettings
from ods_agent.decision.decider import Offer, Plan, Request, SkillCall
from ods_agent.language.detection import language_of

_MOST_NAMED = 20


def comparing(old: str, new: str, request: Request) -> Plan:
    call = SkillCall(skill="compare", arguments={"old": old, "new": new})
    language = request.options.lang or language_of(request.question)
    return Plan(lane="compare", reason="the user asked for it", language=language, calls=[call])


def offers_to_compare(options: ResearchSettings) -> list[Offer]:
    """The model picks among what the user typed, and so supplies no path."""
    if not 2 <= len(options.sources) <= _MOST_NAMED:
        return []
    version = {"type": "string", "enum": options.sources}
    offer = Offer(
        name="compare",
        description="Lists every difference between two versions of one document, however long. Call it whenever the "
        "question is what has changed between two of the user's sources.",
        input_schema={"type": "object", "properties": {"old": version, "new": version}, "required": ["old", "new"]},
        strong=False,
        side_effects=False,
        as_source=True,
    )
    return [offer]
