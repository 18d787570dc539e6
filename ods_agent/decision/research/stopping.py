"""When the research stops. The limits on time, tokens and cost are the orchestrator's; every other rule is here."""

from ods_agent.decision.research.links import open_links
from ods_agent.decision.research.state import Research, Section

# A report with gaps explains these reasons, by the phrase of the same name.
EXPLAINED = ("max_rounds", "nothing_new")


def obstacle(section: Section, research: Research) -> str:
    """Why no further round can follow, if none can."""
    rounds = research.rounds + research.link_rounds
    if not (research.rounds or section.searches or next(open_links(section, research), None)):
        return "sources_read"
    if research.rounds > 1 and not section.found_new:
        return "nothing_new"
    if rounds >= section.request.options.rounds_allowed:
        return "max_rounds"
    return ""


def stop_reason(section: Section, research: Research, obstacle: str) -> str:
    """Nothing if the section goes on."""
    if section.assessment and section.assessment.sufficient:
        return "sufficient"
    if obstacle or section.searches or section.links:
        return obstacle
    return "no_new_queries" if research.rounds else "sources_read"


def overall_reason(research: Research) -> str:
    """That of the first section that had to stop short, if any did."""
    reasons = [section.stop_reason for section in research.sections]
    return next((reason for reason in reasons if reason != "sufficient"), "sufficient")
