"""Ranking passages by how likely each is to answer a question."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from ods_agent.evidence.answers import answers_in
from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.question import Question
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.sentences import leans_back
from ods_agent.evidence.signs import Match, dates_another_release, signs
from ods_agent.evidence.words import comparable, is_han, terms
from ods_agent.records import Passage

# What each sign adds to the log-odds that a passage holds the answer. docs/quality.md says how they were fitted.
WEIGHTS = {
    "own": 5.9,
    "own_chinese": 1.8,
    "label": 4.0,
    "label_alone": 1.2,
    "title_alone": -4.4,
    "page_named": 1.2,
    "negated": -0.8,
    "introduces": 1.4,
    "limit": 1.8,
    "other_default": -1.2,
    "nearby": 3.7,
    "paragraph": 1.1,
    "complete": 2.2,
    "focus": 1.7,
    "key_term": 0.4,
    "defines": 2.3,
    "wanted_kind": 1.5,
    "wanted_rare_kind": 0.9,
    "full_date": 2.6,
    "length": -1.5,
    "early": 0.8,
    "row": 0.6,
    "fragment": -1.5,
    "code": -1.0,
    "points_elsewhere": -1.5,
    "search_rank": 1.2,
    "snippet": -1.0,
    "second_hop": 4.2,
    "first_hop": -1.3,
    "votes": 2.5,
}
_CANDIDATES, _OF_ONE_SOURCE = 120, 80
_ANCHORS = 3


def rank(question: Question, readings: Sequence[Reading]) -> list[Passage]:
    """The passages that share most with the question, best first."""
    scored = [replace(passage, score=round(_score(found), 3)) for passage, found in judged(question, readings)]
    return sorted(scored, key=lambda passage: -passage.score)


def judged(question: Question, readings: Sequence[Reading]) -> list[tuple[Passage, dict[str, float]]]:
    readings = [reading for reading in readings if not reading.is_word_list] or readings
    matcher = Matcher(question, readings)
    matches = [match for reading in readings for match in _matches(reading, matcher)]
    matches = heapq.nlargest(_CANDIDATES, matches, key=lambda match: match.coverage)
    matches = [match for match in matches if not dates_another_release(match, question)]
    hops = list(_hops(question, matches[:_ANCHORS], readings))
    answers = [answers_in(question, match.passage) for match in matches]
    found = []
    for match, own, votes in zip(matches, answers, _votes(matches, answers), strict=True):
        source = match.reading.number
        together = {
            "second_hop": max((strength for _, target, strength in hops if target == source), default=0),
            "first_hop": max((strength for origin, _, strength in hops if origin == source), default=0),
            "votes": votes,
        }
        sure = _confidence(match, matcher, max(together["first_hop"], together["second_hop"]), has_candidate=bool(own))
        passage = replace(match.passage, coverage=round(match.coverage, 3), confidence=round(sure, 3))
        found.append((passage, signs(match, matcher, own) | together))
    return found


def _score(found: dict[str, float]) -> float:
    return math.fsum(weight * found[sign] for sign, weight in WEIGHTS.items())


def _matches(reading: Reading, matcher: Matcher) -> list[Match]:
    """The passages of one source that cover most of the question."""
    found, passages, share = _with_referents(reading, matcher), reading.passages, matcher.share

    @cache
    def labelled(labels: tuple[str, ...]) -> frozenset[str]:
        return matcher.within(term for label in labels for term in reading.label_terms[label])

    paragraphs: dict[int, frozenset[str]] = {}
    for passage, own in zip(passages, found, strict=True):
        paragraphs[passage.block] = paragraphs.get(passage.block, own) | own
    matches = []
    for at, passage in enumerate(passages):
        label = found[at] | labelled(passage.labels[-1:])
        headings = nearby = label | labelled((reading.page.title, *passage.labels))
        for side in (at - 1, at + 1):
            if 0 <= side < len(found) and passages[side].block == passage.block:
                nearby |= found[side]
        coverage = 0.1 * share(found[at]) + 0.5 * share(headings) + 0.4 * share(nearby)
        paragraph = nearby | paragraphs[passage.block]
        matches.append(Match(reading, passage, coverage, found[at], label, headings, nearby, paragraph))
    return heapq.nlargest(_OF_ONE_SOURCE, matches, key=lambda match: match.coverage)


def _with_referents(reading: Reading, matcher: Matcher) -> list[frozenset[str]]:
    """Each passage's terms. One that opens with "He" or "It" also has the names of the sentence before."""
    found, passages = list(matcher.found[reading.number]), reading.passages
    names = matcher.within(terms(" ".join(matcher.question.names)))
    for at in range(1, len(found)):
        if (
            (named := found[at - 1] & names)
            and passages[at - 1].block == passages[at].block
            and leans_back(passages[at].text)
        ):
            found[at] |= named
    return found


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


def _votes(matches: list[Match], answers: list[set[str]]) -> Iterator[float]:
    """For each match, how strongly other paragraphs that fit the question give one of its candidate answers."""
    votes: defaultdict[str, dict[tuple[int, int], float]] = defaultdict(dict)
    for match, own in zip(matches, answers, strict=True):
        for answer in own:
            vote = math.exp(5 * (match.coverage - matches[0].coverage)) / math.sqrt(len(own))
            votes[answer].setdefault((match.passage.source, match.passage.block), vote)
    total = {answer: math.fsum(voters.values()) for answer, voters in votes.items()}
    for match, own in zip(matches, answers, strict=True):
        voter = match.passage.source, match.passage.block
        yield math.tanh(max((total[answer] - votes[answer][voter] for answer in own), default=0) / 2)


def _confidence(match: Match, matcher: Matcher, hop: float, *, has_candidate: bool) -> float:
    """A long question is rarely covered whole, and Chinese characters meet by chance unless they come in pairs."""
    question, on_page = matcher.question, matcher.on_page[match.reading.number]
    pairs = [term for term in question.terms if is_han(term) and len(term) == 2]
    length = min(1.2, len(pairs) / 20 if pairs else len(question.keywords) / 10)
    odds = 10 * match.coverage + 2.5 * matcher.share(match.paragraph) + 3 * length + 2.5 * hop - 7.2
    odds += 0.7 * (match.reading.number == 1) - 1.5 * bool(matcher.unmentioned)
    odds -= 2 * (question.wanted != "anything" and not has_candidate)
    if pairs:
        odds += 4 * len(on_page.intersection(pairs)) / len(pairs) - 2.6
    return 1 / (1 + math.exp(-odds))
