"""Which hits to read. This is always decided by rule."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import zip_longest

from w3lib.url import canonicalize_url, url_query_cleaner

from ods_agent.core.records import Decision, Hit, Passage
from ods_agent.core.text import is_file, is_web_address
from ods_agent.decision.decider import Progress
from ods_agent.evidence.indexed_page import subject_of
from ods_agent.evidence.question import analyse
from ods_agent.language.words import comparable, terms

_FEWEST_HITS = 3
_LINKING = 8  # passages
_NAMESAKES = 2  # more hits with one title are an index or a listing, which has the words of any query
_TRACKING = ("utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "fbclid", "gclid")


class PageChoice(Decision):
    hits: list[Hit]


@lru_cache(maxsize=4096)
def page_key(url: str) -> str:
    """The same for all spellings of one page's address."""
    with suppress(ValueError):
        if is_web_address(url):
            plain = canonicalize_url(url_query_cleaner(url, _TRACKING, remove=True, unique=False))
            return plain.partition("://")[2].removeprefix("www.").removesuffix("/")
    return url


def pages_to_read(progress: Progress, count: int) -> PageChoice:
    """What the section opens takes the place of some hits, but never of the best: those were searched for its gaps."""
    opened = [Hit(url=call.address) for call in progress.calls if call.address]
    opened = [hit for hit in opened if page_key(hit.url) not in progress.tried]
    tried = {*progress.tried, *(page_key(hit.url) for hit in opened)}
    count = max(count - len(opened), min(count, _FEWEST_HITS))
    question, leads, since = progress.request.question, progress.evidence.leads, progress.plan.since
    # A model's query may be one step towards the answer, and share few words with the question.
    steps = [call.arguments["query"] for call in progress.searched[-len(progress.rankings) :] if progress.has_model]
    choice = choose_pages(question, progress.given, progress.rankings, tried, count, leads, since, steps)
    hits = {hit.url: hit for hit in choice.hits + opened}
    if progress.budget.source_tokens:  # the search has named every file that is to get its share
        files = (hit for turn in zip_longest(*progress.rankings) for hit in turn if hit and is_file(hit.url))
        hits |= {hit.url: hit for hit in files if hit.url not in tried and hit.url not in hits}
    reason = (
        f"{choice.reason}, and {len(hits) - len(choice.hits)} more" if len(hits) > len(choice.hits) else choice.reason
    )
    return PageChoice(reason=reason, hits=list(hits.values()))


def choose_pages(
    question: str,
    given: Sequence[Hit],
    rankings: Sequence[Sequence[Hit]],
    tried: Collection[str],
    count: int,
    found: Sequence[Passage] = (),
    since: date | None = None,
    queries: Sequence[str] = (),
) -> PageChoice:
    """All that the user gave, then the `count` untried hits that the queries rank highest between them."""
    hits: dict[str, Hit] = {}
    merit: dict[str, float] = {}
    for ranking in rankings:
        for rank, hit in enumerate(ranking, 1):
            key = page_key(hit.url)
            hits.setdefault(key, hit)
            merit[key] = merit.get(key, 0) + 1 / (rank + 1)
    titles = Counter(hit.title for hit in hits.values())
    shown = list(hits.values())
    promises = map(max, zip(*(_promise(asked, shown) for asked in [question, *queries]), strict=True))
    for key, promise in zip(hits, promises, strict=True):
        hit = hits[key]
        merit[key] += promise + _named(hit, question, found)
        if titles[hit.title] > _NAMESAKES or (since and hit.published and hit.published < since):
            merit[key] /= 2
    chosen = {key: hit for hit in given if (key := page_key(hit.url)) not in tried}
    # A given page keeps its place among the best, or a refresh would read further down than the run that it repeats.
    fresh = [key for key in sorted(merit, key=lambda key: -merit[key]) if key not in tried]
    reason = f"{len(fresh[:count])} of {len(fresh)} unread hits"
    if chosen:
        reason += f", and {len(chosen)} given"
    return PageChoice(
        reason=reason, hits=[*chosen.values(), *(hits[key] for key in fresh[:count] if key not in chosen)]
    )


def _named(hit: Hit, question: str, found: Sequence[Passage]) -> float:
    """A page about what the question names, or what the best passages so far name: the next link of a chain."""
    subject = subject_of(hit.title)
    texts = [question, *(passage.text for passage in found[:_LINKING])] if len(subject) > 4 else []
    return max((1 / (1 + rank / 4) for rank, text in enumerate(texts) if subject in comparable(text)), default=0)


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
