"""The sections of a run, the searches of their next round, and the filters of those."""

from dataclasses import replace
from datetime import date

from ods_agent.decision.decider import Assessment, Plan, Progress, Request
from ods_agent.decision.planning.queries import on_subject, safe_for_web, vetted
from ods_agent.decision.planning.scope import Scope
from ods_agent.decision.research.state import Research, Search, Section
from ods_agent.language import region_of
from ods_agent.language.detection import language_of


def sections_of(request: Request, plan: Plan, research: Research, begun: list[str]) -> list[Section]:
    """Each with its first searches. The first takes over the web queries that were `begun` ahead of the plan."""
    sections = [
        Section(
            replace(request, question=own.question),
            plan.model_copy(update={"form": own.form, "topics": own.topics, "queries": own.queries}),
            own,
        )
        for own in (plan.sections if plan.lane == "research" else [])
    ] or [Section(request, plan)]
    for section in sections:
        queries, section.tried = section.plan.queries, set(research.tried)
        for_web = list(dict.fromkeys([*queries, *(begun if section is sections[0] else [])]))
        section.searches = _new_searches(section, research, queries, for_web)
    return sections


def progress_of(section: Section, research: Research, *, may_go_on: bool) -> Progress:
    before, readings = section.assessment, research.readings_of(section)
    gaps = before.gaps if before and before.decided_by == "model" else []
    return Progress(
        section.request, section.plan, readings, section.evidence, section.queries, gaps, may_go_on, section.outline
    )


def take_in(assessment: Assessment, progress: Progress, section: Section, research: Research) -> None:
    """Note the gaps, and line up the searches for them."""
    section.assessment = assessment
    if assessment.decided_by == "model":
        section.wanted += assessment.gaps + assessment.queries
    if research.rounds or not section.searches:  # or else the plan's own searches are still to come
        subject = section.outline.subject if section.outline else ""
        queries = [on_subject(query, subject) for query in assessment.queries]
        for_web = vetted(safe_for_web(queries, progress), section.request, section.queries)
        section.searches = _new_searches(section, research, queries, for_web)


def _new_searches(section: Section, research: Research, for_files: list[str], for_web: list[str]) -> list[Search]:
    wanted = [("search_files", query) for query in for_files if section.request.options.local_sources]
    wanted += [("search", query) for query in for_web if section.plan.web]
    return [s for s in wanted if s not in section.searched and s[1] not in research.searched_before]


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
