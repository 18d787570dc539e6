"""Which links on the pages read may be followed, and which are worth it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from ods_agent.core.records import Hit, Link
from ods_agent.decision.decider import Plan, Progress
from ods_agent.decision.research.pages import page_key
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.question import analyse
from ods_agent.evidence.scope import Scope, site_of
from ods_agent.language import pattern
from ods_agent.language.words import terms

_MOST_LINKS = 4  # that the rules follow for one section in one round
_MOST_RANKED = 100
_KEPT_LINKS = 20_000  # each section weighs the same links again in each round
_WORTH_READING = 0.3
_AROUND = 0.5  # what a word beside the link counts, against one in it
_UNCOVERED = 3  # how much more a word counts if the evidence lacks it
_ELSEWHERE = 0.6  # a link to another site leaves the subject more often
_BEST_EXCERPTS = 3
_LEAVES = pattern(r"(?i)\W*<<leaves>>\W*")
_ACTION = pattern(r"(?i)[/=?&](?:(?:\w+[-_])?<<leaves>>(?:\.(?!html)\w+)?|<<acts>>)(?:$|[/?&=;])")
_LEADS_ON = pattern("(?i)<<leads_on>>")


def open_links(progress: Progress) -> Iterator[tuple[int, Link]]:
    """Each link that may be followed, with the number of its page."""
    options, plan = progress.request.options, progress.plan
    scope = Scope(options, progress.request.today)
    own_sites = sites_given(plan, progress.all_readings)
    for reading in progress.readings:
        confined = reading.named or not plan.web
        if confined and not (options.follow_links or options.depth == "deep"):
            continue
        for link in reading.page.links:
            is_allowed = (not confined or site_of(link.url) in own_sites) and not scope.objection(link.url, None)
            if is_allowed and not _acts(link.url, link.text):
                yield reading.number, link


@lru_cache(maxsize=_KEPT_LINKS)
def _acts(url: str, text: str) -> bool:
    """Whether asking for it may do something. A manual's page on DELETE, such as sql-delete.html, does not."""
    return bool(_ACTION.search(unquote(url)) or _LEAVES.fullmatch(text))


def sites_given(plan: Plan, readings: Iterable[Reading]) -> set[str]:
    """Those of the user's own addresses, before and after any redirect."""
    reached = [reading.page.url for reading in readings if reading.named and not reading.is_file]
    return set(map(site_of, plan.addresses + reached))


def links_to_follow(progress: Progress) -> list[Hit]:
    """By rule. With no search to turn to, even a link that promises nothing is the best chance."""
    least = _WORTH_READING if progress.plan.web else 0
    return [hit for score, hit in ranked_links(progress) if score >= least][:_MOST_LINKS]


def ranked_links(progress: Progress, missing: Sequence[str] = ()) -> list[tuple[float, Hit]]:
    """The untried ones, by how their words fit what is missing. A good page's "see also" needs no such words."""
    if not (candidates := list(open_links(progress))):
        return []
    own = [_terms_of(link.text, link.url) for _, link in candidates]
    around = [_terms_of(link.around) for _, link in candidates]
    counts = Counter(term for found in own for term in found)
    known = {term for e in progress.evidence.excerpts for term in terms(" ".join([*e.labels, e.text]))}
    best_pages = {excerpt.source for excerpt in progress.evidence.excerpts[:_BEST_EXCERPTS]}

    def weight(term: str) -> float:
        return math.log(1 + (len(own) + 5) / (counts[term] + 1)) * (1 if term in known else _UNCOVERED)

    asked = [progress.request.question, *(topic.question for topic in progress.plan.topics), *missing]
    wanted = [{term: weight(term) for term in analyse(text).terms} for text in asked]
    sites = {reading.number: site_of(reading.page.url) for reading in progress.readings}
    scores = []
    for (number, link), inside, beside in zip(candidates, own, around, strict=True):
        fit = max((_share(weights, inside, beside, counts) for weights in wanted if weights), default=0.0)
        leads_on = number in best_pages and bool(_LEADS_ON.search(f"{link.text} {link.around}"))
        stays = site_of(link.url) == sites[number]
        scores.append(round((fit + _WORTH_READING * leads_on) * (1 if stays else _ELSEWHERE), 6))
    best: dict[str, tuple[float, Hit]] = {}
    for score, (_, link) in sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0]):
        if len(best) < _MOST_RANKED and (key := page_key(link.url)) not in progress.tried:
            best.setdefault(key, (score, Hit(url=link.url, title=link.text)))
    return list(best.values())


def _share(
    weights: dict[str, float], inside: tuple[str, ...], beside: tuple[str, ...], in_links: Counter[str]
) -> float:
    """A link has few words, so those that no link has count half against it."""
    if weights.keys().isdisjoint(inside + beside):
        return 0.0
    found = math.fsum(weight * max(term in inside, _AROUND * (term in beside)) for term, weight in weights.items())
    return found / math.fsum(weight if in_links[term] else weight / 2 for term, weight in weights.items())


@lru_cache(maxsize=_KEPT_LINKS)
def _terms_of(text: str, url: str = "") -> tuple[str, ...]:
    last = unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]
    name = re.sub(r"\.[a-z]{3,4}$", "", last)
    return tuple(dict.fromkeys(terms(f"{text} {name}")))
