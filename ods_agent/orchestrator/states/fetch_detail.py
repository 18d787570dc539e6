"""Read the most promising unread hits side by side, and keep the excerpts that bear on the question."""

import math
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial

from ods_agent.core.records import Envelope, Hit, Page
from ods_agent.core.text import is_web_address
from ods_agent.core.threads import finish, side_by_side, start_watching
from ods_agent.decision.research.evidence import Kept, keep
from ods_agent.decision.research.pages import PageChoice, choose_pages, page_key
from ods_agent.decision.research.reranking import reranked
from ods_agent.evidence.bot_checks import is_wall
from ods_agent.evidence.indexed_page import Reading
from ods_agent.language import say
from ods_agent.orchestrator.limits import limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.skill_lane import call_chosen_skill
from ods_agent.orchestrator.transitions import State

_ATTEMPTS = 3  # a round takes the next hits in place of unreadable ones, twice at most
_PATIENCE_SECONDS = 3  # for the last pages, once more than two thirds are in

_Outcome = tuple[Envelope, Reading]


def handle(run: Run) -> State:
    if run.plan.lane == "skill":
        call_chosen_skill(run)
        return State.REPORT
    if run.ahead.choosing:
        finish(run.ahead.choosing)  # or a page that it is about to ask for would be asked for twice
    known, wanted = len(run.research.readings), run.options.pages_per_round
    for attempt in range(_ATTEMPTS):
        if wanted and (not attempt or not limit_reached(run)):
            wanted = _read_best(run, wanted, attempt)
    choose = partial(
        keep, run.request, run.plan, run.research.wanted, run.research.readings, run.research.evidence.excerpts
    )
    run.research.evidence = run.decide("keep_passages", Kept, choose, round=run.research.rounds).evidence
    run.research.evidence.leads = reranked(run.question, run.plan, run.research.evidence.leads, run.context)
    run.research.found_new = any(excerpt.source > known for excerpt in run.research.evidence.excerpts)
    return State.REPORT if run.plan.lane == "summarize" else State.NEED_MORE_CHECK


def _read_best(run: Run, count: int, attempt: int) -> int:
    """Read the `count` best hits, and say how many of them came to nothing."""
    leads, since = run.research.evidence.leads, run.plan.since
    chosen = run.commit(
        "choose_pages",
        PageChoice,
        lambda: choose_pages(
            run.question, run.research.given, run.research.rankings, run.research.tried, count, leads, since
        ),
        round=run.research.rounds,
        **({"attempt": attempt} if attempt else {}),
    ).hits
    given = [hit for hit in chosen if hit in run.research.given or not is_web_address(hit.url)]
    found = {hit.url: start_watching(partial(_read, run, hit)) for hit in chosen if hit not in given}
    outcomes = dict(zip((hit.url for hit in given), side_by_side(partial(_read, run), given), strict=True))
    late = (
        run.observe("late", list[str], partial(_late, found), round=run.research.rounds, attempt=attempt)
        if found
        else []
    )
    for hit in chosen:  # by rank, never by arrival
        if hit.url in late:
            run.research.tried.add(page_key(hit.url))
            run.journal.warn(f"Went on without {hit.url}, which was much slower than the other pages.")
        else:
            _take_in(run, hit, *(outcomes.get(hit.url) or finish(found[hit.url][0])))
    return sum(
        hit.url in run.research.lost or hit.url in run.research.out_of_scope
        for hit in chosen
        if hit not in run.research.given
    )


def _late(reads: dict[str, tuple[Future[_Outcome], threading.Event]]) -> list[str]:
    """Wait for the pages, and name those whose servers are not worth waiting for. Our own slowness does not count."""
    futures, give_up = [future for future, _ in reads.values()], math.inf
    while waiting := [url for url, (future, arrived) in reads.items() if not (future.done() or arrived.is_set())]:
        read = sum(future.done() and not future.exception() and future.result()[0].success for future in futures)
        if read > 2 * len(waiting):
            give_up = min(give_up, time.monotonic() + _PATIENCE_SECONDS)
        if time.monotonic() > give_up:
            break
        wait([future for future in futures if not future.done()], 0.2, FIRST_COMPLETED)
    return waiting


def _read(run: Run, hit: Hit) -> _Outcome:
    if is_web_address(hit.url):
        reply = run.call("fetch_page", url=hit.url, **({"fresh": True} if run.task.refreshes else {}))
    else:
        reply = run.call("read_file", path=hit.url)
    if reply.success:
        page = Page(**reply.data)
        page.published = page.published or hit.published
    else:
        snippet = "" if is_wall(hit.snippet) else hit.snippet
        page = Page(url=hit.url, title=hit.title or hit.url, text=snippet, published=hit.published, snippet_only=True)
    reading = Reading(0, page)
    reading.index()  # while other pages are still on their way
    return reply, reading


def _take_in(run: Run, hit: Hit, reply: Envelope, reading: Reading) -> None:
    page = reading.page
    if not reply.success:
        run.research.lost[hit.url] = reply
        run.journal.warn(f"Could not read {hit.url} ({reply.error}): {reply.message}")
    for part in page.unread:
        run.outcome.notes.append(say(run.plan.language, "partly_read", page.title, part))
    if page.narrowed:
        run.outcome.notes.append(say(run.plan.language, "narrowed", page.title))
    run.research.tried |= {page_key(hit.url), page_key(page.url)}
    if hit not in run.research.given and (
        objection := run.scope.objection(page.url, page.published)
    ):  # also after redirects
        run.research.out_of_scope.add(hit.url)
        run.journal.warn(f"Left out {hit.url}: {objection}")
    elif page.text:
        run.research.add_reading(reading)
