"""Understand the question, then pick the lane, the language and the first queries."""

from dataclasses import replace
from datetime import date

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Earlier, Hit, Hits, Page
from ods_agent.core.threads import share_of_time
from ods_agent.decision.decider import Plan, Request, Understanding
from ods_agent.decision.planning.versions import comparing
from ods_agent.decision.research.pages import page_key
from ods_agent.decision.research.searches import first_searches
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.secrets import redacted_data
from ods_agent.orchestrator import steering
from ods_agent.orchestrator.background import building_on, refreshing
from ods_agent.orchestrator.limits import budget_for
from ods_agent.orchestrator.research import sections_of
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State
from ods_agent.runs.earlier import earlier_run
from ods_agent.runs.history import find_run
from ods_agent.skills.registry import registry_of

MOST_GIVEN = 500
_PLANNING_SHARE = 1 / 3


def handle(run: Run) -> State:
    run.request = Request(run.question, run.observe("today", date, date.today), run.options)
    for problem in registry_of(run.context).problems:
        run.journal.warn(problem)
    if run.options.style and not run.context.has_model:
        run.journal.warn("--style needs a model. Without one, the report quotes its sources as they are.")
    _look_back(run)
    _make_plan(run)
    if run.plan.lane == "direct":
        return State.REPORT
    if run.plan.lane == "skill":
        return State.FETCH_DETAIL
    research = run.research
    research.sections = sections_of(run.request, run.plan)
    run.budget = budget_for(run)
    if run.plan.lane == "compare":
        research.sections[0].calls = run.plan.calls
        return State.FETCH_DETAIL
    _list_given(run)
    _take_what_is_at_hand(run)
    for section in research.sections:
        section.tried, section.searched = set(research.tried), list(run.background.searched)
        section.calls = first_searches(run.progress(section))
    research.sections[0].calls += run.plan.calls
    # What is at hand is weighed first, unless the question is about what is recent, or there are files.
    weigh_first = research.readings and not run.plan.since and not run.options.local_sources
    searches = any(section.searches for section in research.sections)
    return State.SEARCH if searches and not weigh_first else State.FETCH_DETAIL


def _look_back(run: Run) -> None:
    """Take over what this run needs from the one before it."""
    if not (name := run.task.after or run.task.shares or run.task.refreshes):
        return
    runs_dir = run.journal.folder.path.parent

    def look_up() -> Earlier:
        """It may have hidden less than this run does."""
        stored = earlier_run(find_run(runs_dir, name)).model_dump(mode="json")
        return Earlier(**redacted_data(stored, run.options.redact))

    earlier = run.observe("earlier_run", Earlier, look_up, run=name)
    if run.task.after:
        with share_of_time(_PLANNING_SHARE):
            understood = run.decide(
                "understand", Understanding, lambda: run.decider.understand(run.request, earlier), question=run.question
            )
        rewritten = understood.question != run.question
        run.request = replace(run.request, question=understood.question, follows_up=rewritten, may_clarify=False)
    run.background = refreshing(earlier) if run.task.refreshes else building_on(earlier, run.question, run.options)


def _make_plan(run: Run) -> None:
    def plan() -> Plan:
        with share_of_time(_PLANNING_SHARE):
            return run.decide("plan", Plan, lambda: run.decider.plan(run.request), question=run.question)

    run.plan = comparing(*run.task.compares, run.request) if run.task.compares else plan()
    if run.plan.lane == "clarify" and (reply := steering.clarification(run)):
        run.request = replace(run.request, question=f"{run.question} ({reply})", may_clarify=False)
        run.plan = plan()
    if run.plan.lane == "clarify":
        run.plan = steering.on_assumption(run)
    if run.task.edit_plan:
        run.plan = steering.as_edited(run)


def _list_given(run: Run) -> None:
    research, summarizes = run.research, run.plan.lane == "summarize"
    research.given = [Hit(url=address) for address in run.plan.addresses]
    if run.options.local_sources:
        listed = Hits(**run.call("list_files", in_folders=summarizes).unwrap())
        research.given += listed.hits
        research.skipped, research.totals.files = listed.skipped, len(listed.hits)
        if run.budget.source_tokens and not summarizes and len(listed.hits) < len(run.options.local_sources):
            research.files = Hits(**run.call("list_files", in_folders=True).unwrap()).hits
    if len(research.given) > MOST_GIVEN:
        message = f"{len(research.given):,} sources are given, and at most {MOST_GIVEN} can be read whole. Give fewer."
        raise OdsError(ErrorKind.TOO_LARGE, message)
    research.given += [hit for hit in run.background.to_read_again if hit not in research.given]


def _take_what_is_at_hand(run: Run) -> None:
    """The pages of the thread that bear on the question, and what memory has on it."""
    research = run.research
    for page in run.background.at_hand:
        reading, number = Reading(0, page), None
        if not run.scope.objection(page.url, page.published):
            number = research.add_reading(reading, run.question, named=page.url in run.plan.addresses)
            research.common.append(number)
        research.tried[page_key(page.url)] = number
    if run.options.recall and run.plan.lane == "research" and not run.background.fresh:
        for page in (Page(**page) for page in run.call("recall", query=run.question).unwrap()["pages"]):
            if not run.scope.objection(page.url, page.published):
                research.common.append(research.add_reading(Reading(0, page), run.question))
