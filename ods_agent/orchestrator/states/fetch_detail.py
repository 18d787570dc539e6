"""Read the most promising unread hits side by side, and keep the excerpts that bear on the question."""

from functools import partial

from ods_agent.decision.choosing import PageChoice, choose_pages, page_key
from ods_agent.decision.keeping import Kept, keep
from ods_agent.decision.reranking import reranked
from ods_agent.evidence.walls import is_wall
from ods_agent.orchestrator.budget import limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.skill_lane import call_chosen_skill
from ods_agent.orchestrator.transitions import State
from ods_agent.records import Envelope, Hit, Page
from ods_agent.text import is_web_address
from ods_agent.threads import side_by_side

_ATTEMPTS = 3  # a round takes the next hits in place of unreadable ones, twice at most


def handle(run: Run) -> State:
    if run.plan.lane == "skill":
        call_chosen_skill(run)
        return State.REPORT
    known, wanted = len(run.readings), run.options.pages_per_round
    for attempt in range(_ATTEMPTS):
        if wanted and (not attempt or not limit_reached(run)):
            wanted = _read_best(run, wanted, attempt)
    choose = partial(keep, run.request, run.plan, run.wanted, run.readings, run.evidence.excerpts)
    run.evidence = run.decide("keep_passages", Kept, choose, round=run.rounds).evidence
    run.evidence.leads = reranked(run.question, run.plan, run.evidence.leads, run.context)
    run.found_new = any(excerpt.source > known for excerpt in run.evidence.excerpts)
    return State.REPORT if run.plan.lane == "summarize" else State.NEED_MORE_CHECK


def _read_best(run: Run, count: int, attempt: int) -> int:
    """Read the `count` best hits, and say how many of them came to nothing."""
    leads, since = run.evidence.leads, run.plan.since
    chosen = run.commit(
        "choose_pages",
        PageChoice,
        lambda: choose_pages(run.question, run.given, run.rankings, run.tried, count, leads, since),
        round=run.rounds,
        **({"attempt": attempt} if attempt else {}),
    ).hits
    for hit, reply in zip(chosen, side_by_side(partial(_read, run), chosen), strict=True):  # by rank, never by arrival
        _take_in(run, hit, reply)
    return sum(hit.url in run.lost or hit.url in run.out_of_scope for hit in chosen if hit not in run.given)


def _read(run: Run, hit: Hit) -> Envelope:
    if not is_web_address(hit.url):
        return run.call("read_file", path=hit.url)
    return run.call("fetch_page", url=hit.url, **({"fresh": True} if run.task.refreshes else {}))


def _take_in(run: Run, hit: Hit, reply: Envelope) -> None:
    if reply.success:
        page = Page(**reply.data)
        page.published = page.published or hit.published
    else:
        run.lost[hit.url] = reply
        run.journal.warn(f"Could not read {hit.url} ({reply.error}): {reply.message}")
        snippet = "" if is_wall(hit.snippet) else hit.snippet
        page = Page(url=hit.url, title=hit.title or hit.url, text=snippet, published=hit.published, snippet_only=True)
    run.tried |= {page_key(hit.url), page_key(page.url)}
    if hit not in run.given and (objection := run.scope.objection(page.url, page.published)):  # also after redirects
        run.out_of_scope.add(hit.url)
        run.journal.warn(f"Left out {hit.url}: {objection}")
    elif page.text:
        run.add_reading(page)
