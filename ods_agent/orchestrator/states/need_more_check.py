"""Is the evidence enough, and if not, may we look further?"""

from ods_agent.core.threads import share_of_time
from ods_agent.decision.decider import Assessment
from ods_agent.decision.research import searches, stopping
from ods_agent.orchestrator.limits import limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State


def handle(run: Run) -> State:
    research = run.research
    obstacle = limit_reached(run) or stopping.obstacle(run.request, research)
    progress = searches.progress_of(run.request, run.plan, research, may_go_on=not obstacle)
    decide = run.decide if obstacle else run.commit
    with share_of_time(0.5):  # the writer needs the rest
        assessment = decide("assess", Assessment, lambda: run.decider.assess(progress), round=research.rounds)
    searches.take_in(assessment, progress, research)
    run.outcome.stop_reason = stopping.stop_reason(assessment, research, obstacle)
    return State.REPORT if run.outcome.stop_reason else State.SEARCH
