"""Which hits to read and which passages to keep. These are always decided by rule."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress

from w3lib.url import canonicalize_url, url_query_cleaner

from ods_agent.decision.decider import Decision, Plan
from ods_agent.evidence.question import analyse
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.selection import overview, select
from ods_agent.evidence.words import terms
from ods_agent.records import Hit, Passage
from ods_agent.text import is_web_address

_TRACKING = ("utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "fbclid", "gclid")


class PageChoice(Decision):
    hits: list[Hit]


class PassageChoice(Decision):
    passages: list[Passage]


def page_key(url: str) -> str:
    """The same for all spellings of one page's address."""
    with suppress(ValueError):
        if is_web_address(url):
            plain = canonicalize_url(url_query_cleaner(url, _TRACKING, remove=True, unique=False))
            return plain.partition("://")[2].removeprefix("www.").removesuffix("/")
    return url


def choose_pages(
    question: str, given: Sequence[Hit], rankings: Sequence[Sequence[Hit]], tried: Collection[str], count: int
) -> PageChoice:
    """All that the user gave, then the `count` untried hits that the queries rank highest between them."""
    hits: dict[str, Hit] = {}
    merit: dict[str, float] = {}
    for ranking in rankings:
        for rank, hit in enumerate(ranking, 1):
            key = page_key(hit.url)
            hits.setdefault(key, hit)
            merit[key] = merit.get(key, 0) + 1 / (rank + 1)
    for key, promise in zip(hits, _promise(question, list(hits.values())), strict=True):
        merit[key] += promise
    chosen = {key: hit for hit in given if (key := page_key(hit.url)) not in tried}
    fresh = [key for key in sorted(merit, key=lambda key: -merit[key]) if key not in tried and key not in chosen]
    reason = f"{len(fresh[:count])} of {len(fresh)} unread hits" + f", and {len(chosen)} given" * bool(chosen)
    return PageChoice(reason=reason, hits=[*chosen.values(), *(hits[key] for key in fresh[:count])])


def _promise(question: str, hits: Sequence[Hit]) -> list[float]:
    """How much of the question each hit's title and snippet show. Words that few of the hits show count most."""
    wanted = set(analyse(question).terms)
    shown = [wanted.intersection(terms(f"{hit.title} {hit.snippet}")) for hit in hits]
    weights = {term: 1 / (3 + sum(term in found for found in shown)) for term in wanted}
    whole = math.fsum(weights.values()) or 1
    promise = []
    for hit, found in zip(hits, shown, strict=True):
        title = set(terms(hit.title))
        promise.append(
            math.fsum(weights[term] for term in found) / whole + 0.5 * len(title & wanted) / (len(title) + 1)
        )
    return promise


def choose_passages(question: str, plan: Plan, queries: Sequence[str], readings: Sequence[Reading]) -> PassageChoice:
    if plan.lane == "summarize":
        passages = overview(readings, each=max(2, 10 // max(1, len(readings))))
    else:
        passages = select(question, readings, queries)
    total = sum(len(reading.passages) for reading in readings)
    return PassageChoice(reason=f"kept {len(passages)} of {total:,} passages", passages=passages)
