"""For each section: what comes next, or why nothing does?"""

from functools import partial

from ods_agent.core.threads import side_by_side
from ods_agent.decision.decider import Next
from ods_agent.orchestrator.limits import limit_near, limit_reached
from ods_agent.orchestrator.research import Section
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State


def handle(run: Run) -> State:
    research, limit = run.research, limit_reached(run) or limit_near(run)
    sections = research.open_sections
    for section, step in zip(sections, side_by_side(partial(_next_step, run, limit), sections), strict=True):
        section.take(step)
        run.announce(section, "researched" if section.stop_reason else "waiting")
    if not research.open_sections:
        run.outcome.stop_reason = research.stop_reason
        return State.REPORT
    if any(section.searches for section in research.open_sections):
        return State.SEARCH
    research.steps += 1
    return State.FETCH_DETAIL


def _next_step(run: Run, limit: str, section: Section) -> Next:
    run.announce(section, "weighing")
    progress = run.progress(section, limit)
    return run.decide("next", Next, partial(run.decider.next_step, progress), **progress.label)
