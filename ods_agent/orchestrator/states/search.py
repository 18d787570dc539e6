"""Run this round's queries side by side."""

from collections.abc import Sequence
from datetime import date

from ods_agent.evidence.words import language_of
from ods_agent.orchestrator.budget import limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State
from ods_agent.phrases import say
from ods_agent.records import Envelope, Hits
from ods_agent.skills.builtin.search import REGIONS
from ods_agent.threads import side_by_side


def filters_for(run: Run, since: date | None, queries: Sequence[str]) -> dict[str, object]:
    # The region follows the question, but for a query put in another language beside one in its own.
    language = language_of(run.question)
    region = None if any(language_of(query) == language for query in queries) else REGIONS[language]
    filters = {"since": since, "sites": run.options.sites, "exclude_sites": run.options.exclude_sites, "region": region}
    return {name: value for name, value in filters.items() if value}


def handle(run: Run) -> State:
    # "Recent" is our guess at a date. If a round under it found no evidence, the next goes without.
    since = run.scope.since or (run.plan.since if run.evidence.excerpts or not run.rounds else None)
    filters = filters_for(run, since, [query for _, query in run.searches])

    def search(wanted: tuple[str, str]) -> Envelope:
        skill, query = wanted
        return run.call(skill, query=query, **(filters if skill == "search" else {}))

    run.rounds += 1
    run.searched += run.searches
    replies = side_by_side(search, run.searches)
    run.failed_searches += [reply for reply in replies if not reply.success]
    if not (run.given or run.evidence.excerpts or any(reply.success for reply in replies) or limit_reached(run)):
        replies[0].unwrap()  # there is nothing to go on with, and only the user can mend that
    on_web = [reply for (skill, _), reply in zip(run.searches, replies, strict=True) if skill == "search"]
    if run.rounds == 1 and on_web and not any(reply.success for reply in on_web) and not limit_reached(run):
        run.unsearched = [say(run.plan.language, "unsearched", on_web[0].message)]
    run.rankings = []
    for reply in replies:
        found = Hits(**reply.data) if reply.success else Hits(hits=[], notes=[reply.message])
        run.out_of_scope |= {hit.url for hit in found.hits if run.scope.objection(hit.url, hit.published)}
        run.rankings.append([hit for hit in found.hits if hit.url not in run.out_of_scope])
        for note in found.notes:
            run.journal.warn(note)
    return State.FETCH_DETAIL
