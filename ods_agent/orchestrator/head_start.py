"""Searching and reading while the model plans, where the rules are sure that it will be needed."""

from ods_agent.core.records import Hits
from ods_agent.core.threads import finish, start
from ods_agent.decision.research.pages import choose_pages
from ods_agent.decision.research.searches import search_filters
from ods_agent.orchestrator.run import Run

_PAGES = 4


def begin(run: Run) -> list[str]:
    """The queries that it has begun on. The first round must make them its own."""
    task = run.task
    if task.edit_plan or task.after or task.shares or task.refreshes or run.journal.is_inherited:
        return []
    if not (plan := run.decider.certain_plan(run.request)):
        return []
    query = plan.queries[0]
    searching = run.begin("search", query=query, **search_filters(run.request, plan, run.research, [query]))

    def read_ahead() -> None:
        if (reply := finish(searching)).success:
            hits = [hit for hit in Hits(**reply.data).hits if not run.scope.objection(hit.url, hit.published)]
            for hit in choose_pages(run.question, [], [hits], [], min(_PAGES, run.options.pages_per_round)).hits:
                run.begin("fetch_page", url=hit.url)

    run.ahead.choosing = start(read_ahead)
    return [query]
