"""Pick the lane, the language and the first queries."""

from datetime import date

from ods_agent.decision.decider import Plan, Request
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State
from ods_agent.records import Hit, Hits

MOST_GIVEN = 500


def handle(run: Run) -> State:
    run.request = Request(run.question, run.observe("today", date, date.today), run.options)
    run.plan = run.decide("plan", Plan, lambda: run.decider.plan(run.request), question=run.question)
    if run.plan.lane == "direct":
        return State.REPORT
    if run.plan.lane == "skill":
        return State.FETCH_DETAIL
    run.given = [Hit(url=address) for address in run.plan.addresses]
    if run.options.local_sources:
        listed = run.call("list_files", in_folders=run.plan.lane == "summarize")
        run.given += Hits(**listed.unwrap()).hits
    if len(run.given) > MOST_GIVEN:
        message = f"{len(run.given):,} sources are given, and at most {MOST_GIVEN} can be read whole. Give fewer."
        raise OdsError(ErrorKind.TOO_LARGE, message)
    run.line_up(run.plan.queries, run.plan.queries)
    return State.SEARCH if run.searches else State.FETCH_DETAIL
