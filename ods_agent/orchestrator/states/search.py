"""Run this round's queries side by side."""

from ods_agent.core.records import Envelope, Hits
from ods_agent.core.threads import side_by_side
from ods_agent.decision.research.searches import search_filters
from ods_agent.language import say
from ods_agent.orchestrator.limits import limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State


def handle(run: Run) -> State:
    research = run.research
    filters = search_filters(run.request, run.plan, research, [query for _, query in research.searches])

    def search(wanted: tuple[str, str]) -> Envelope:
        skill, query = wanted
        return run.call(skill, query=query, **(filters if skill == "search" else {}))

    research.rounds += 1
    research.searched += research.searches
    replies = side_by_side(search, research.searches)
    research.failed_searches += [reply for reply in replies if not reply.success]
    if not (
        research.given or research.evidence.excerpts or any(reply.success for reply in replies) or limit_reached(run)
    ):
        replies[0].unwrap()  # there is nothing to go on with, and only the user can mend that
    on_web = [reply for (skill, _), reply in zip(research.searches, replies, strict=True) if skill == "search"]
    if research.rounds == 1 and on_web and not any(reply.success for reply in on_web) and not limit_reached(run):
        research.unsearched = [say(run.plan.language, "unsearched", on_web[0].message)]
    research.rankings = []
    for reply in replies:
        found = Hits(**reply.data) if reply.success else Hits(hits=[], notes=[reply.message])
        research.out_of_scope |= {hit.url for hit in found.hits if run.scope.objection(hit.url, hit.published)}
        research.rankings.append([hit for hit in found.hits if hit.url not in research.out_of_scope])
        research.skipped = found.skipped or research.skipped
        for note in found.notes:
            run.journal.warn(note)
    return State.FETCH_DETAIL
