"""Whether a section goes on, and with which calls. Every rule for stopping is here."""

from collections.abc import Callable
from functools import partial

from ods_agent.core.steps import Recorder
from ods_agent.decision.decider import Assessment, Next, Progress, SkillCall
from ods_agent.decision.research.links import open_links
from ods_agent.decision.research.searches import further_searches
from ods_agent.decision.research.tables import tables_to_offer

MOST_STEPS = 8  # of a run, that open or query something and search for nothing

_REASONS = {
    "sufficient": "the evidence is enough",
    "sources_read": "the given sources are read, and there is nowhere else to look",
    "nothing_new": "the last round brought nothing new",
    "no_new_items": "the last round added nothing to the list",
    "no_new_queries": "there is nothing left to try",
    "max_rounds": "the limit of rounds is reached",
    "max_steps": "the limit of steps is reached",
}


def next_step(progress: Progress, assess: Callable[[Progress], Assessment], recorder: Recorder) -> Next:
    if progress.has_model and _has_read_all(progress):
        return _stop("sources_read")
    if _was_in_vain(progress):  # so the last assessment stands
        return _stop(progress.limit or "nothing_new")
    assessment = recorder.step("decision", "assess", progress.label, Assessment, partial(assess, progress), pure=True)
    if progress.limit or assessment.sufficient:
        return _stop(progress.limit or "sufficient", assessment)
    # What was at hand is weighed before the plan's own searches are made.
    searches = list(progress.calls) or further_searches(assessment.queries, progress)
    opening = [SkillCall.to_read(hit.url) for hit in assessment.pages]
    has_a_step = bool(opening or assessment.spans or assessment.sql or assessment.each)
    if progress.is_listing and progress.rankings and not has_a_step:
        return _stop("no_new_items", assessment)
    if not (searches or has_a_step):
        return _stop(_why_nothing_is_left(progress), assessment)
    if not progress.may_search:
        searches = []
    if not searches and progress.steps >= MOST_STEPS:
        return _stop("max_steps", assessment)
    if not (searches or has_a_step):
        return _stop("max_rounds", assessment)
    reason = f"searches: {len(searches)}; to open: {len(opening) + len(assessment.spans)}"
    reason += f"; SQL: {len(assessment.sql)}" if assessment.sql else ""
    reason += f"; fields to ask of each: {len(assessment.each.fields)}" if assessment.each else ""
    calls, spans, sql = searches + opening, assessment.spans, assessment.sql
    return Next(reason=reason, calls=calls, spans=spans, sql=sql, each=assessment.each, assessment=assessment)


def _stop(reason: str, assessment: Assessment | None = None) -> Next:
    why = _REASONS.get(reason) or f"the rest of --{reason.replace('_', '-')} is needed for the report"
    return Next(reason=f"stop: {why}", stop_reason=reason, assessment=assessment)


def _has_read_all(progress: Progress) -> bool:
    """Then the writer sees all that there is, and nothing is left to decide. Several files may call for a table."""
    whole = {excerpt.source for excerpt in progress.evidence.excerpts if excerpt.whole}
    files = sum(progress.all_readings[number - 1].is_file for number in whole)
    if progress.plan.web or files > 1 or files < progress.totals.files or not whole.issuperset(progress.named):
        return False
    return bool(whole) and not any(open_links(progress)) and not tables_to_offer(progress)


def _was_in_vain(progress: Progress) -> bool:
    """A first search or failed SQL may be put better, and a page that would not open costs only that step."""
    if any(last.sql or last.each for last in progress.assessments[-1:]):
        return False
    has_searched_again = progress.rounds > 1 and bool(progress.rankings)
    return has_searched_again and not progress.new


def _why_nothing_is_left(progress: Progress) -> str:
    if not (progress.rounds or progress.steps):
        return "sources_read"
    return "no_new_queries" if progress.may_search else "max_rounds"
