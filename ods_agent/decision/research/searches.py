"""The searches of the next round, and their filters."""

from datetime import date

from ods_agent.decision.decider import Assessment, Plan, Progress, Request
from ods_agent.decision.planning.queries import safe_for_web, vetted
from ods_agent.decision.planning.scope import Scope
from ods_agent.decision.research.state import Research, Search
from ods_agent.language import region_of
from ods_agent.language.detection import language_of


def progress_of(request: Request, plan: Plan, research: Research, *, may_go_on: bool) -> Progress:
    before = research.assessment
    gaps = before.gaps if before and before.decided_by == "model" else []
    return Progress(request, plan, research.readings, research.evidence, research.queries, gaps, may_go_on)


def take_in(assessment: Assessment, progress: Progress, research: Research) -> None:
    """Note the gaps, and line up the searches for them."""
    research.assessment = assessment
    if assessment.decided_by == "model":
        research.wanted += assessment.gaps + assessment.queries
    if research.rounds or not research.searches:  # or else the plan's own searches are still to come
        request = progress.request
        for_web = vetted(safe_for_web(assessment.queries, progress), request, research.queries)
        research.searches = new_searches(request, progress.plan, research, assessment.queries, for_web)


def new_searches(
    request: Request, plan: Plan, research: Research, for_files: list[str], for_web: list[str]
) -> list[Search]:
    wanted = [("search_files", query) for query in for_files if request.options.local_sources]
    wanted += [("search", query) for query in for_web if plan.web]
    return [s for s in wanted if s not in research.searched and s[1] not in research.searched_before]


def search_filters(request: Request, plan: Plan, research: Research, queries: list[str]) -> dict[str, object]:
    options, language = request.options, language_of(request.question)
    since: date | None = Scope(options, request.today).since
    # "Recent" is our guess at a date. If a round under it found no evidence, the next goes without.
    if not since and (research.evidence.excerpts or not research.rounds):
        since = plan.since
    # The region follows the question, but for a query put in another language beside one in its own.
    region = None if any(language_of(query) == language for query in queries) else region_of(language)
    filters = {"since": since, "sites": options.sites, "exclude_sites": options.exclude_sites, "region": region}
    return {name: value for name, value in filters.items() if value}
