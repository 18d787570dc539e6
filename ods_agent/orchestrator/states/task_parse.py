"""Understand the question, then pick the lane, the language and the first queries."""

from dataclasses import replace
from datetime import date

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Earlier, Hit, Hits, Page
from ods_agent.core.text import is_skill_result
from ods_agent.core.threads import share_of_time
from ods_agent.decision.decider import Plan, Request, Understanding
from ods_agent.decision.planning.follow_up import pages_at_hand
from ods_agent.decision.research.pages import page_key
from ods_agent.decision.research.searches import sections_of
from ods_agent.evidence.indexed_page import Reading
from ods_agent.orchestrator import head_start, steering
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
    early = head_start.begin(run)
    _make_plan(run)
    run.research.sections = sections_of(run.request, run.plan, run.research, early)
    if run.plan.lane == "direct":
        return State.REPORT
    if run.plan.lane == "skill":
        return State.FETCH_DETAIL
    _list_given(run)
    if run.options.recall and run.plan.lane == "research" and not run.task.refreshes:
        for page in run.call("recall", query=run.question).unwrap()["pages"]:
            if not run.scope.objection((page := Page(**page)).url, page.published):
                run.research.common.append(run.research.add_reading(Reading(0, page)))
    # What is already at hand is weighed before anything is searched for, unless the question is about what is recent.
    at_hand = run.research.readings and not run.plan.since
    searches = any(section.searches for section in run.research.sections)
    return State.SEARCH if searches and not at_hand else State.FETCH_DETAIL


def _look_back(run: Run) -> None:
    """Take over what this run needs from the one before it."""
    if not (name := run.task.after or run.task.shares or run.task.refreshes):
        return
    runs_dir = run.journal.folder.path.parent
    run.earlier = earlier = run.observe("earlier_run", Earlier, lambda: earlier_run(find_run(runs_dir, name)), run=name)
    if run.task.after:
        with share_of_time(_PLANNING_SHARE):
            understood = run.decide(
                "understand", Understanding, lambda: run.decider.understand(run.request, earlier), question=run.question
            )
        rewritten = understood.question != run.question
        run.request = replace(run.request, question=understood.question, follows_up=rewritten, may_clarify=False)
    if not run.task.refreshes:
        run.research.searched_before = set(earlier.queries)
        run.research.read_before = {page_key(page.url): page for page in earlier.all_pages}
        for page in pages_at_hand(run.question, earlier.all_pages):
            run.research.tried[page_key(page.url)] = None
            if not run.scope.objection(page.url, page.published):
                run.research.tried[page_key(page.url)] = number = run.research.add_reading(Reading(0, page))
                run.research.common.append(number)


def _make_plan(run: Run) -> None:
    def plan() -> Plan:
        with share_of_time(_PLANNING_SHARE):
            return run.commit("plan", Plan, lambda: run.decider.plan(run.request), question=run.question)

    run.plan = plan()
    if run.plan.lane == "clarify" and (reply := steering.clarification(run)):
        run.request = replace(run.request, question=f"{run.question} ({reply})", may_clarify=False)
        run.plan = plan()
    if run.plan.lane == "clarify":
        run.plan = steering.on_assumption(run)
    if run.task.edit_plan:
        run.plan = steering.as_edited(run)


def _list_given(run: Run) -> None:
    run.research.given = [Hit(url=address) for address in run.plan.addresses]
    if run.options.local_sources:
        listed = Hits(**run.call("list_files", in_folders=run.plan.lane == "summarize").unwrap())
        run.research.given += listed.hits
        run.research.skipped = listed.skipped
    if len(run.research.given) > MOST_GIVEN:
        message = (
            f"{len(run.research.given):,} sources are given, and at most {MOST_GIVEN} can be read whole. Give fewer."
        )
        raise OdsError(ErrorKind.TOO_LARGE, message)
    if run.earlier and run.task.refreshes:  # only a second look at a page can tell whether a fact is gone from it
        cited = {number for claim in run.earlier.claims for number in claim.sources}
        known = {hit.url for hit in run.research.given}
        again = [s.url for s in run.earlier.sources if s.id in cited and not is_skill_result(s.url)]
        run.research.given += [Hit(url=url) for url in again if url not in known]
