"""The first gate: is the evidence enough, and if not, may we look further?"""

from ods_agent.decision.decider import Assessment, Progress
from ods_agent.decision.queries import safe_for_web, vetted
from ods_agent.orchestrator.budget import limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State
from ods_agent.threads import share_of_time


def handle(run: Run) -> State:
    obstacle = _obstacle(run)
    earlier = run.assessment.gaps if run.assessment and run.assessment.decided_by == "model" else []
    progress = Progress(run.request, run.plan, run.readings, run.evidence, run.queries, earlier, not obstacle)
    decide = run.decide if obstacle else run.commit
    with share_of_time(0.5):  # the writer needs the rest
        run.assessment = verdict = decide("assess", Assessment, lambda: run.decider.assess(progress), round=run.rounds)
    if verdict.decided_by == "model":
        run.wanted += verdict.gaps + verdict.queries
    if run.rounds or not run.searches:  # or else the plan's own searches are still to come
        run.line_up(verdict.queries, vetted(safe_for_web(verdict.queries, progress), run.request, run.queries))
    run.stop_reason = "sufficient" if verdict.sufficient else obstacle or ("" if run.searches else "no_new_queries")
    return State.REPORT if run.stop_reason else State.SEARCH


def _obstacle(run: Run) -> str:
    """Why no further round can follow, if none can."""
    if limit := limit_reached(run):
        return limit
    if not (run.rounds or run.searches):
        return "sources_read"
    if run.rounds > 1 and not run.found_new:
        return "nothing_new"
    return "max_rounds" if run.rounds >= run.options.rounds_allowed else ""
