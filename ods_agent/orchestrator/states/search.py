"""Run this round's queries side by side."""

from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State
from ods_agent.records import Envelope, Hits
from ods_agent.threads import side_by_side


def handle(run: Run) -> State:
    # "Recent" is our guess at a date. If a round under it found no evidence, the next goes without.
    since = run.plan.since if run.passages or not run.rounds else None

    def search(wanted: tuple[str, str]) -> Envelope:
        skill, query = wanted
        return run.call(skill, query=query, **({"since": since} if since and skill == "search" else {}))

    run.rounds += 1
    run.searched += run.searches
    replies = side_by_side(search, run.searches)
    if not (run.given or run.passages or any(reply.success for reply in replies)):
        replies[0].unwrap()  # there is nothing to go on with, and only the user can mend that
    run.rankings = []
    for reply in replies:
        found = Hits(**reply.data) if reply.success else Hits(hits=[], notes=[reply.message])
        run.rankings.append(found.hits)
        for note in found.notes:
            run.journal.warn(note)
    return State.FETCH_DETAIL
