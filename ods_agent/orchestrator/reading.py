"""Reading pages and files side by side. They are numbered by rank, never by arrival."""

import math
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial

from ods_agent.core.records import Envelope, Hit, Page
from ods_agent.core.text import is_web_address
from ods_agent.core.threads import finish, side_by_side, start_watching, turn_to_compute
from ods_agent.decision.research.links import sites_given
from ods_agent.decision.research.pages import page_key
from ods_agent.evidence.bot_checks import snippet_page
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.scope import site_of
from ods_agent.evidence.works import call_to_read, is_same_work, with_facts_of
from ods_agent.orchestrator.research import Section
from ods_agent.orchestrator.run import Run

_FULL_TEXTS = 3  # a round
_PATIENCE_SECONDS = 3  # for the last pages, once more than two thirds are in

_Outcome = tuple[Envelope, Reading]


def choose_full_texts(run: Run, chosen: list[Hit]) -> None:
    """Of the best papers. The others are read in abstract, until a model opens them."""
    keys = [page_key(hit.url) for hit in chosen if hit.full_text and page_key(hit.url) not in run.research.tried]
    run.research.in_full.update(keys[: 1 if run.research.has_outline else _FULL_TEXTS])
    if earlier := run.background.compare_with:  # or what a full text said would seem to be gone
        run.research.in_full.update(page_key(one.url) for one in earlier.sources if not one.abstract_only)


def reopen_abstracts(run: Run, section: Section) -> None:
    research = run.research
    for key in (page_key(call.address) for call in section.calls if call.address):
        if key in research.papers and key not in research.in_full:
            research.in_full.add(key)
            research.tried.pop(key, None)
            section.tried.discard(key)


def read_all(run: Run, hits: list[Hit], attempt: int) -> None:
    """Those that the run has not tried yet. A hit that was opened by its address is read as its provider gave it."""
    research = run.research
    untried: dict[str, Hit] = {}
    named = run.named_hits
    for hit in (hit if hit in named else research.papers.get(page_key(hit.url), hit) for hit in hits):
        if (key := page_key(hit.url)) in research.tried:
            continue
        if key in run.background.read and not (run.background.read[key].abstract_only and key in research.in_full):
            _admit(run, hit, Reading(0, run.background.read[key]))
        else:
            untried.setdefault(key, hit)
    chosen = list(untried.values())
    # A paper's full text is slow, and is worth the wait.
    given = [hit for hit in chosen if hit in research.given or hit.full_text or not is_web_address(hit.url)]
    found = {hit.url: start_watching(partial(_read, run, hit)) for hit in chosen if hit not in given}
    outcomes = dict(zip((hit.url for hit in given), side_by_side(partial(_read, run), given), strict=True))
    late = run.observe("late", list[str], partial(_late, found), **research.label(), attempt=attempt) if found else []
    for hit in chosen:
        if hit.url in late:
            research.tried[page_key(hit.url)] = None
            run.journal.warn(f"Went on without {hit.url}, which was much slower than the other pages.")
        else:
            _take_in(run, hit, *(outcomes.get(hit.url) or finish(found[hit.url][0])))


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
    skill, arguments = call_to_read(hit, whole=page_key(hit.url) in run.research.in_full)
    if run.background.fresh and skill != "read_file":
        arguments["fresh"] = True
    reply = run.call(skill, **arguments)
    if reply.success:
        page = Page(**reply.data)
        page.published = page.published or hit.published
    else:
        page = snippet_page(hit)
    reading = Reading(0, page)
    with turn_to_compute():
        reading.index()  # while other pages are still on their way
    return reply, reading


def _take_in(run: Run, hit: Hit, reply: Envelope, reading: Reading) -> None:
    if not reply.success:
        run.research.lost[hit.url] = reply
        run.journal.warn(f"Could not read {hit.url} ({reply.error}): {reply.message}")
    _admit(run, hit, reading)


def _admit(run: Run, hit: Hit, reading: Reading) -> None:
    research, page, number = run.research, reading.page, None
    if hit not in research.given and (objection := _objection_to(run, page)):
        research.out_of_scope.add(hit.url)
        run.journal.warn(f"Left out {hit.url}: {objection}")
    elif page.text:
        if forms := [form for form in research.papers.values() if is_same_work(form, page)]:
            reading = Reading(0, with_facts_of(page, forms))
        named = reading.is_file or hit.url in run.plan.addresses
        number = research.add_reading(reading, run.question, named=named)
    research.tried[page_key(hit.url)] = number
    research.tried.setdefault(page_key(page.url), number)


def _objection_to(run: Run, page: Page) -> str:
    """A redirect may have led anywhere."""
    own_sites = sites_given(run.plan, run.research.readings)
    if is_web_address(page.url) and not run.plan.web and site_of(page.url) not in own_sites:
        return f"It is on {site_of(page.url)}, outside the given sites."
    return run.scope.objection(page.url, page.published)
