"""Which links on the pages read are worth following. Code alone decides this: no model ever supplies an address."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from ods_agent.core.records import Decision, Hit, Link, Page
from ods_agent.core.text import is_web_address
from ods_agent.decision.decider import Plan
from ods_agent.decision.planning.scope import Scope, site_of
from ods_agent.decision.research.pages import page_key
from ods_agent.decision.research.state import Research, Section
from ods_agent.evidence.question import analyse
from ods_agent.language import pattern
from ods_agent.language.words import terms

MOST_LINKS = 4  # for one section in one round
_WORTH_READING = 0.3
_AROUND = 0.5  # what a word beside the link counts, against one in it
_UNCOVERED = 3  # how much more a word counts if the evidence lacks it
_ELSEWHERE = 0.6  # a link to another site leaves the subject more often
_BEST_EXCERPTS = 3
_LEADS_ON = pattern("(?i)<<leads_on>>")


class LinkChoice(Decision):
    hits: list[Hit]


def open_links(section: Section, research: Research) -> Iterator[tuple[int, Link]]:
    """Each link that may be followed and has not been, with the number of its page."""
    options, plan = section.request.options, section.plan
    scope, given = Scope(options, section.request.today), {research.tried.get(page_key(url)) for url in plan.addresses}
    own_sites = _sites_given(plan, research)
    for reading in research.readings_of(section):
        confined = reading.number in given or not plan.web
        if confined and not (options.follow_links or options.depth == "deep"):
            continue
        for link in reading.page.links:
            if (not confined or site_of(link.url) in own_sites) and not scope.objection(link.url, None):
                yield reading.number, link


def objection_to(page: Page, scope: Scope, plan: Plan, research: Research) -> str:
    """Why a page that was read may not be used, or nothing. A redirect may have led anywhere."""
    if is_web_address(page.url) and not plan.web and site_of(page.url) not in _sites_given(plan, research):
        return f"It is on {site_of(page.url)}, outside the given sites."
    return scope.objection(page.url, page.published)


def _sites_given(plan: Plan, research: Research) -> set[str]:
    """Those of the user's own addresses, before and after any redirect."""
    numbers = [research.tried.get(page_key(url)) for url in plan.addresses]
    reached = [research.readings[number - 1].page.url for number in numbers if number]
    return set(map(site_of, [*plan.addresses, *reached]))


def choose_links(section: Section, research: Research) -> LinkChoice:
    """Those whose words best fit what is still missing. A good page's "see also" or "next" needs no such words."""
    candidates = list(open_links(section, research))
    own = [set(terms(f"{link.text} {_name_of(link.url)}")) for _, link in candidates]
    around = [set(terms(link.around)) for _, link in candidates]
    counts = Counter(term for found in own for term in found)
    known = {term for e in section.evidence.excerpts for term in terms(" ".join([*e.labels, e.text]))}
    best_pages = {excerpt.source for excerpt in section.evidence.excerpts[:_BEST_EXCERPTS]}

    def weight(term: str) -> float:
        return math.log(1 + (len(own) + 5) / (counts[term] + 1)) * (1 if term in known else _UNCOVERED)

    wanted = [{term: weight(term) for term in analyse(text).terms} for text in _missing(section)]
    sites = {reading.number: site_of(reading.page.url) for reading in research.readings}
    scores = []
    for (number, link), inside, beside in zip(candidates, own, around, strict=True):
        fit = max((_share(weights, inside, beside, counts) for weights in wanted if weights), default=0.0)
        leads_on = number in best_pages and bool(_LEADS_ON.search(f"{link.text} {link.around}"))
        stays = site_of(link.url) == sites[number]
        scores.append(round((fit + _WORTH_READING * leads_on) * (1 if stays else _ELSEWHERE), 6))
    # With no search to turn to, even a link that promises nothing is the best chance.
    least = _WORTH_READING if section.plan.web else 0
    chosen: dict[str, Hit] = {}
    for score, (_, link) in sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0]):
        if score < least or len(chosen) == MOST_LINKS:
            break
        if (key := page_key(link.url)) not in section.tried:
            chosen.setdefault(key, Hit(url=link.url, title=link.text))
    return LinkChoice(reason=f"follow {len(chosen)} of {len(candidates):,} links", hits=list(chosen.values()))


def _missing(section: Section) -> list[str]:
    assessment = section.assessment
    by_model = assessment.gaps + assessment.queries if assessment and assessment.decided_by == "model" else []
    return [section.request.question, *(topic.question for topic in section.plan.topics), *by_model]


def _share(weights: dict[str, float], inside: set[str], beside: set[str], in_links: Counter[str]) -> float:
    """A link has few words, so those that no link has count half against it."""
    found = math.fsum(weight * max(term in inside, _AROUND * (term in beside)) for term, weight in weights.items())
    return found / math.fsum(weight if in_links[term] else weight / 2 for term, weight in weights.items())


def _name_of(url: str) -> str:
    last = unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]
    return re.sub(r"\.[a-z]{3,4}$", "", last)
