"""Run this round's queries side by side. One that several sections want is made once."""

from ods_agent.core.records import Envelope, Hits
from ods_agent.core.threads import side_by_side
from ods_agent.decision.research.searches import search_filters
from ods_agent.decision.research.state import Search, Section
from ods_agent.language import say
from ods_agent.orchestrator.limits import limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State


def handle(run: Run) -> State:
    research, sections = run.research, run.research.open_sections
    wanted = list(dict.fromkeys(search for section in sections for search in section.searches))
    filters = search_filters(run.request, run.plan, research, [query for _, query in wanted])

    def reply_to(search: Search) -> Envelope:
        skill, query = search
        return research.replies.get(search) or run.call(skill, query=query, **(filters if skill == "search" else {}))

    research.rounds += 1
    for section in sections:
        run.announce(section, "searching")
    replies = side_by_side(reply_to, wanted)
    research.replies.update(zip(wanted, replies, strict=True))
    at_hand = research.given or research.evidence.excerpts or run.plan.calls
    if not (at_hand or any(reply.success for reply in replies) or limit_reached(run)):
        replies[0].unwrap()  # there is nothing to go on with, and only the user can mend that
    for section in sections:
        _take_in(run, section)
    return State.FETCH_DETAIL


def _take_in(run: Run, section: Section) -> None:
    research = run.research
    on_web = [research.replies[search] for search in section.searches if search[0] == "search"]
    if research.rounds == 1 and on_web and not any(reply.success for reply in on_web) and not limit_reached(run):
        section.unsearched = [say(run.plan.language, "unsearched", on_web[0].message)]
    section.searched += section.searches
    section.rankings = []
    for reply in map(research.replies.__getitem__, section.searches):
        found = Hits(**reply.data) if reply.success else Hits(hits=[], notes=[reply.message])
        research.out_of_scope |= {hit.url for hit in found.hits if run.scope.objection(hit.url, hit.published)}
        section.rankings.append([hit for hit in found.hits if hit.url not in research.out_of_scope])
        research.skipped = found.skipped or research.skipped
        for note in found.notes:
            run.journal.warn(note)
