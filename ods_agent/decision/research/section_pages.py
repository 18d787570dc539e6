"""A section's share of the pages of a round."""

import math

from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.records import Hit
from ods_agent.decision.research.pages import PageChoice, choose_pages, page_key
from ods_agent.decision.research.state import Research, Section

_FULL_SHARES = 3  # more sections than this divide as many pages, and so take little longer
_FEWEST_LINKS, _FEWEST_HITS = 2, 3


def pages_each(options: ResearchSettings, research: Research) -> int:
    share = min(1, _FULL_SHARES / len(research.sections))
    if research.has_outline and research.rounds > 1:
        share /= 2  # only gaps are left to fill
    return math.ceil(options.pages_per_round * share)


def choose(section: Section, research: Research, count: int) -> PageChoice:
    """Its links take the place of some of its hits, but never of the best: those were searched for the very gaps."""
    links = section.links[: max(_FEWEST_LINKS, count // 2)] if section.searches else section.links
    links = [link for link in links if page_key(link.url) not in section.tried]
    question, leads, since = section.request.question, section.evidence.leads, section.plan.since
    tried = section.tried | {page_key(link.url) for link in links}
    count = max(count - len(links), min(count, _FEWEST_HITS))
    choice = choose_pages(question, research.given, section.rankings, tried, count, leads, since)
    reason = f"{choice.reason}, and {len(links)} linked" if links else choice.reason
    return PageChoice(reason=reason, hits=choice.hits + links)


def take_in(chosen: list[Hit], section: Section, research: Research) -> int:
    """Give it what it chose, and any of its hits that another section has read. How many hits came to nothing."""
    hits = [*chosen, *(hit for ranking in section.rankings for hit in ranking)]
    for key in (page_key(hit.url) for hit in hits):
        if key in research.tried and key not in section.tried:
            section.tried.add(key)
            if number := research.tried[key]:
                section.numbers.append(number)
                section.tried.add(page_key(research.readings[number - 1].page.url))
    found = [hit.url for hit in chosen if hit not in research.given and hit not in section.links]
    return sum(url in research.lost or url in research.out_of_scope for url in found)
