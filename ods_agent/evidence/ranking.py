"""Ranking passages by how likely each is to answer a question."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.question import Question
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.signs import Match, signs
from ods_agent.evidence.words import comparable, is_han
from ods_agent.records import Passage

# What each sign adds to the log-odds that a passage holds the answer. docs/quality.md says how they were fitted.
WEIGHTS = {
    "own": 7.3,
    "label": 4.4,
    "nearby": 4.2,
    "paragraph": 1.4,
    "complete": 1.9,
    "focus": 1.6,
    "wanted_kind": 2.0,
    "wanted_rare_kind": 1.5,
    "key_term": 0.6,
    "defines": 4.3,
    "length": -0.8,
    "fragment": -2.5,
    "code": -1.0,
    "points_elsewhere": -1.5,
    "search_rank": 1.5,
    "snippet": -1.0,
    "second_hop": 5.5,
    "first_hop": -1.8,
    "agreed": 0.7,
}
_CANDIDATES = 150
_ANCHORS, _VOTERS = 3, 12


def rank(question: Question, readings: Sequence[Reading]) -> list[Passage]:
    """The passages that share most with the question, best first."""
    scored = [replace(passage, score=round(_score(found), 3)) for passage, found in judged(question, readings)]
    return sorted(scored, key=lambda passage: -passage.score)


def judged(question: Question, readings: Sequence[Reading]) -> list[tuple[Passage, dict[str, float]]]:
    matcher = Matcher(question, readings)

    def coverage(match: Match) -> float:
        return 0.1 * matcher.share(match.own) + 0.5 * matcher.share(match.headings) + 0.4 * matcher.share(match.nearby)

    matches = heapq.nlargest(_CANDIDATES, (m for reading in readings for m in _matches(reading, matcher)), key=coverage)
    hops = list(_hops(question, matches[:_ANCHORS], readings))
    agreed = _agreement(matches[:_VOTERS], matcher)
    found = []
    for match in matches:
        source, passage = match.reading.number, match.passage
        together = {
            "second_hop": max((strength for _, target, strength in hops if target == source), default=0),
            "first_hop": max((strength for origin, _, strength in hops if origin == source), default=0),
            "agreed": max((agreed.get(term, 0) for term in match.reading.passage_terms[passage.position]), default=0),
        }
        sure = _confidence(coverage(match), match, matcher, max(together["first_hop"], together["second_hop"]))
        passage = replace(passage, coverage=round(coverage(match), 3), confidence=round(sure, 3))
        found.append((passage, signs(match, matcher) | together))
    return found


def _score(found: dict[str, float]) -> float:
    return math.fsum(weight * found[sign] for sign, weight in WEIGHTS.items())


def _matches(reading: Reading, matcher: Matcher) -> Iterator[Match]:
    found = matcher.found[reading.number]
    labelled = {label: matcher.within(own) for label, own in reading.label_terms.items()}
    paragraphs: dict[int, frozenset[str]] = {}
    for passage, own in zip(reading.passages, found, strict=True):
        paragraphs[passage.block] = paragraphs.get(passage.block, own) | own
    for at, passage in enumerate(reading.passages):
        label = found[at].union(*(labelled[label] for label in passage.labels[-1:]))
        headings = label.union(labelled[reading.page.title], *(labelled[label] for label in passage.labels))
        sides = [n for n in (at - 1, at + 1) if 0 <= n < len(found) and reading.passages[n].block == passage.block]
        nearby = headings.union(*(found[n] for n in sides))
        yield Match(reading, passage, found[at], label, headings, nearby, nearby | paragraphs[passage.block])


def _hops(question: Question, anchors: list[Match], readings: Sequence[Reading]) -> Iterator[tuple[int, int, float]]:
    """A question may describe its subject instead of naming it. Then a good match on one page names another page."""
    asked = comparable(question.text)
    for anchor in anchors:
        said = comparable(anchor.passage.text)
        for reading in readings:
            subject = reading.subject
            if len(subject) > 4 and subject in said and subject not in asked + anchor.reading.subject:
                # The more of the question that the two pages have between them, the likelier that it is one chain.
                between = reading.vocabulary.intersection(question.terms) | anchor.nearby
                yield anchor.reading.number, reading.number, (len(between) / len(question.terms)) ** 2


def _agreement(best: list[Match], matcher: Matcher) -> dict[str, float]:
    """Terms beyond the question's that the best passages of several sources share."""
    sources: defaultdict[str, set[int]] = defaultdict(set)
    for match in best:
        for term in match.reading.passage_terms[match.passage.position]:
            if len(term) > 1 and not matcher.as_asked(term) and term not in matcher.question.text:
                sources[term].add(match.reading.number)
    return {term: min(1, (len(found) - 1) / 4) for term, found in sources.items()}


def _confidence(coverage: float, match: Match, matcher: Matcher, hop: float) -> float:
    """A long question is rarely covered whole, and Chinese characters meet by chance unless they come in pairs."""
    question, on_page = matcher.question, matcher.on_page[match.reading.number]
    pairs = [term for term in question.terms if is_han(term) and len(term) == 2]
    length = min(1.2, len(pairs) / 20 if pairs else len(question.keywords) / 10)
    odds = (
        7 * coverage + 4 * matcher.share(match.paragraph) + 3 * length + 4 * hop - 6.2 - 2 * bool(matcher.unmentioned)
    )
    if pairs:
        odds += 5.5 * len(on_page.intersection(pairs)) / len(pairs) - 3
    return 1 / (1 + math.exp(-odds))
