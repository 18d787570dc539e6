"""For each section: is the evidence enough, and if not, may we look further?"""

from functools import partial

from ods_agent.core.threads import share_of_time, side_by_side
from ods_agent.decision.decider import Assessment
from ods_agent.decision.research import searches, stopping
from ods_agent.decision.research.links import LinkChoice, choose_links, open_links
from ods_agent.decision.research.state import Section
from ods_agent.orchestrator.limits import limit_near, limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State


def handle(run: Run) -> State:
    research, limit = run.research, limit_reached(run) or limit_near(run)
    with share_of_time(0.5):  # the writer needs the rest
        side_by_side(partial(_weigh, run, limit), research.open_sections)
    if not research.open_sections:
        run.outcome.stop_reason = stopping.overall_reason(research)
        return State.REPORT
    if any(section.searches for section in research.open_sections):
        return State.SEARCH
    research.link_rounds += 1
    return State.FETCH_DETAIL


def _weigh(run: Run, limit: str, section: Section) -> None:
    research, label = run.research, run.research.step_label | section.label
    run.announce(section, "weighing")
    obstacle = limit or stopping.obstacle(section, research)
    progress = searches.progress_of(section, research, may_go_on=not obstacle)
    decide = run.decide if obstacle else run.commit
    assessment = decide("assess", Assessment, partial(run.decider.assess, progress), **label)
    searches.take_in(assessment, progress, section, research)
    section.links = []
    if not (obstacle or assessment.sufficient) and next(open_links(section, research), None):
        section.links = run.commit("choose_links", LinkChoice, partial(choose_links, section, research), **label).hits
    section.stop_reason = stopping.stop_reason(section, research, obstacle)
    run.announce(section, "researched" if section.stop_reason else "waiting")
