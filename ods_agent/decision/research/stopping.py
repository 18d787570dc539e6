"""When the research stops. The limits on time, tokens and cost are the orchestrator's; every other rule is here."""

from ods_agent.decision.decider import Assessment, Request
from ods_agent.decision.research.state import Research

# A report with gaps explains these reasons, by the phrase of the same name.
EXPLAINED = ("max_rounds", "nothing_new")


def obstacle(request: Request, research: Research) -> str:
    """Why no further round can follow, if none can."""
    if not (research.rounds or research.searches):
        return "sources_read"
    if research.rounds > 1 and not research.found_new:
        return "nothing_new"
    if research.rounds >= request.options.rounds_allowed:
        return "max_rounds"
    return ""


def stop_reason(assessment: Assessment, research: Research, obstacle: str) -> str:
    """Nothing if the research goes on."""
    if assessment.sufficient:
        return "sufficient"
    if obstacle or research.searches:
        return obstacle
    return "no_new_queries"
