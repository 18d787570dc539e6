"""Read each section's most promising hits and what it has opened, and keep the excerpts that bear on its question."""

import math
from functools import partial

from ods_agent.core.records import Hit
from ods_agent.decision.decider import Span
from ods_agent.decision.research.evidence import Kept, keep
from ods_agent.decision.research.pages import PageChoice, page_key, pages_to_read
from ods_agent.orchestrator.each import ask_each
from ods_agent.orchestrator.limits import limit_reached
from ods_agent.orchestrator.querying import find_tables, run_queries
from ods_agent.orchestrator.reading import choose_full_texts, read_all, reopen_abstracts
from ods_agent.orchestrator.research import Section
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.skill_calls import call_chosen_skill, call_for_sources
from ods_agent.orchestrator.transitions import State

_ATTEMPTS = 3  # a round takes the next hits in place of unreadable ones and copies, twice at most
_FULL_SHARES = 3  # more sections than this divide as many pages, and so take little longer


def handle(run: Run) -> State:
    if run.plan.lane == "skill":
        call_chosen_skill(run)
        return State.REPORT
    sections = run.research.open_sections
    call_for_sources(run, [call for own in sections for call in own.calls if not (call.is_search or call.address)])
    for section in sections:
        reopen_abstracts(run, section)
    wanted = dict.fromkeys(sections, _pages_each(run))
    for attempt in range(_ATTEMPTS):
        if wanted and (not attempt or not limit_reached(run)):
            chosen = {section: _choose(run, section, count, attempt) for section, count in wanted.items()}
            for hits in chosen.values() if not attempt else []:
                choose_full_texts(run, hits)
            read_all(run, [hit for hits in chosen.values() for hit in hits], attempt)
            in_vain = {section: _take_in(run, section, hits) for section, hits in chosen.items()}
            wanted = {section: count for section, count in in_vain.items() if count}
    if run.plan.lane != "summarize":
        find_tables(run)
    for section in sections:
        if section.each:
            ask_each(run, section, section.each)
        run_queries(run, section)
        _keep(run, section)
    return State.REPORT if run.plan.lane in ("summarize", "compare") else State.NEED_MORE_CHECK


def _pages_each(run: Run) -> int:
    share = min(1, _FULL_SHARES / len(run.research.sections))
    if run.research.has_outline and run.research.rounds > 1:
        share /= 2  # only gaps are left to fill
    return math.ceil(run.options.pages_per_round * share)


def _choose(run: Run, section: Section, count: int, attempt: int) -> list[Hit]:
    run.announce(section, "reading")
    label = run.research.label(section) | ({"attempt": attempt} if attempt else {})
    return run.decide("choose_pages", PageChoice, partial(pages_to_read, run.progress(section), count), **label).hits


def _take_in(run: Run, section: Section, chosen: list[Hit]) -> int:
    """Give it what it chose, and any of its hits that another section has read. How many hits came to nothing."""
    research = run.research
    for key in (page_key(hit.url) for hit in [*chosen, *(hit for ranking in section.rankings for hit in ranking)]):
        if key in research.tried and key not in section.tried:
            section.tried.add(key)
            if number := research.tried[key]:
                section.numbers.append(number)
                section.tried.add(page_key(research.readings[number - 1].page.url))
    asked_for = {*(hit.url for hit in research.given), *(call.address for call in section.calls)}
    in_vain = research.out_of_scope.union(research.lost, research.copies)
    return sum(hit.url in in_vain and hit.url not in asked_for for hit in chosen)


def _keep(run: Run, section: Section) -> None:
    research = run.research
    if section.assessments and section.assessments[-1].decided_by == "model":  # it sees a page that it asked for
        numbers = filter(None, (research.tried.get(page_key(call.address)) for call in section.calls if call.address))
        section.spans += [Span(source=n, first=0, last=len(research.readings[n - 1].excerpts)) for n in numbers]
    kept = run.decide("keep_passages", Kept, partial(keep, run.progress(section)), **research.label(section))
    section.evidence, section.new, section.opened = kept.evidence, kept.new, kept.opened + section.opened
    section.calls, section.spans, section.each = section.searches, [], None
