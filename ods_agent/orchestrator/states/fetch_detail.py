"""Read each section's most promising hits and links, and keep the excerpts that bear on its question."""

from functools import partial

from ods_agent.core.records import Hit
from ods_agent.core.threads import finish
from ods_agent.decision.research import section_pages
from ods_agent.decision.research.evidence import Kept, keep
from ods_agent.decision.research.pages import PageChoice
from ods_agent.decision.research.reranking import reranked
from ods_agent.decision.research.state import Section
from ods_agent.orchestrator.limits import limit_reached
from ods_agent.orchestrator.reading import read_all
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.skill_calls import call_chosen_skill, consult_planned_skills
from ods_agent.orchestrator.transitions import State

_ATTEMPTS = 3  # a round takes the next hits in place of unreadable ones, twice at most


def handle(run: Run) -> State:
    if run.plan.lane == "skill":
        call_chosen_skill(run)
        return State.REPORT
    if run.ahead.choosing:
        finish(run.ahead.choosing)  # or a page that it is about to ask for would be asked for twice
    research, sections = run.research, run.research.open_sections
    known = {section: {reading.number for reading in research.readings_of(section)} for section in sections}
    if not any(section.assessment for section in sections):
        consult_planned_skills(run)
    wanted = dict.fromkeys(sections, section_pages.pages_each(run.options, research))
    for attempt in range(_ATTEMPTS):
        if wanted and (not attempt or not limit_reached(run)):
            chosen = {section: _choose(run, section, count, attempt) for section, count in wanted.items()}
            read_all(run, [hit for hits in chosen.values() for hit in hits], attempt)
            failed = {section: section_pages.take_in(hits, section, research) for section, hits in chosen.items()}
            wanted = {section: count for section, count in failed.items() if count}
    for section in sections:
        _keep(run, section)
        section.found_new = any(excerpt.source not in known[section] for excerpt in section.evidence.excerpts)
    return State.REPORT if run.plan.lane == "summarize" else State.NEED_MORE_CHECK


def _choose(run: Run, section: Section, count: int, attempt: int) -> list[Hit]:
    run.announce(section, "reading")
    label = run.research.step_label | section.label | ({"attempt": attempt} if attempt else {})
    choosing = partial(section_pages.choose, section, run.research, count)
    return run.commit("choose_pages", PageChoice, choosing, **label).hits


def _keep(run: Run, section: Section) -> None:
    readings, before = run.research.readings_of(section), section.evidence.excerpts
    choosing = partial(keep, section.request, section.plan, section.wanted, readings, before)
    section.evidence = run.decide("keep_passages", Kept, choosing, **run.research.step_label, **section.label).evidence
    section.evidence.leads = reranked(section.request.question, section.plan, section.evidence.leads, run.context)
