"""The searches that a section's queries lead to, and their filters."""

from collections.abc import Sequence
from datetime import date

from ods_agent.decision.decider import Plan, Progress, Request, SkillCall
from ods_agent.decision.planning.queries import on_subject, safe_for_web, vetted
from ods_agent.evidence.scope import Scope
from ods_agent.language import region_of
from ods_agent.language.detection import language_of


def first_searches(progress: Progress) -> list[SkillCall]:
    """Nothing had been read when these queries were made."""
    return _new_searches(progress, progress.plan.queries, progress.plan.queries)


def further_searches(proposed: Sequence[str], progress: Progress) -> list[SkillCall]:
    queries = [on_subject(query, progress.section.subject if progress.section else "") for query in proposed]
    return _new_searches(progress, queries, vetted(safe_for_web(queries, progress), progress.request, progress.queries))


def _new_searches(progress: Progress, for_files: Sequence[str], for_web: Sequence[str]) -> list[SkillCall]:
    wanted = [("search_files", query) for query in for_files if progress.request.options.local_sources]
    wanted += [("search", query) for query in for_web if progress.plan.web]
    calls = [SkillCall(skill=skill, arguments={"query": query}) for skill, query in wanted]
    return [call for call in calls if call not in progress.searched]


def search_filters(request: Request, plan: Plan, queries: list[str], *, in_vain: bool) -> dict[str, object]:
    """Of a round's web searches. `in_vain` says that the rounds before it found no evidence."""
    options, language = request.options, language_of(request.question)
    since: date | None = Scope(options, request.today).since
    if not since and not in_vain:  # "recent" is only our guess at a date
        since = plan.since
    # The region follows the question, but for a query put in another language beside one in its own.
    region = None if any(language_of(query) == language for query in queries) else region_of(language)
    filters: dict[str, object] = {
        "since": since,
        "sites": options.sites,
        "exclude_sites": options.exclude_sites,
        "region": region,
    }
    filters["literature"] = plan.literature
    return {name: value for name, value in filters.items() if value}
