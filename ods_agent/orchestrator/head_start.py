"""Searching and reading while the model plans, where the rules are sure that it will be needed."""

from ods_agent.decision.choosing import choose_pages
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.states.search import filters_for
from ods_agent.records import Hits
from ods_agent.threads import finish, start

_PAGES = 4


def begin(run: Run) -> list[str]:
    """The queries that it has begun on. The first round must make them its own."""
    task = run.task
    if task.edit_plan or task.after or task.refreshes or run.journal.is_inherited:
        return []
    if not (plan := run.decider.certain_plan(run.request)):
        return []
    query = plan.queries[0]
    searching = run.begin("search", query=query, **filters_for(run, run.scope.since or plan.since, [query]))

    def read_ahead() -> None:
        if (reply := finish(searching)).success:
            hits = [hit for hit in Hits(**reply.data).hits if not run.scope.objection(hit.url, hit.published)]
            for hit in choose_pages(run.question, [], [hits], [], min(_PAGES, run.options.pages_per_round)).hits:
                run.begin("fetch_page", url=hit.url)

    run.head_start = start(read_ahead)
    return [query]
