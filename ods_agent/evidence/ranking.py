"""Ranking passages by how much of a question they cover, in their own words or by where they stand."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ods_agent.evidence.question import Question
from ods_agent.evidence.reading import Reading
from ods_agent.records import Passage

# What a term of the question is worth, by where it is found.
_IN_SENTENCE, _IN_LABEL, _IN_TITLE, _NEARBY, _ON_PAGE = 1.0, 0.85, 0.7, 0.5, 0.2
_KIND = {"sentence": 1.0, "row": 1.0, "fragment": 0.7, "code": 0.6}


def term_weights(question: Question, readings: Sequence[Reading]) -> dict[str, float]:
    """Rarer terms weigh more. The weights sum to one."""
    wanted = set(question.terms)
    counts = Counter(term for reading in readings for own in reading.passage_terms for term in wanted.intersection(own))
    total = sum(len(reading.passages) for reading in readings) + 20
    weights = {term: math.log(1 + total / (counts[term] + 2)) for term in question.terms}
    whole = sum(weights.values())
    return {term: weight / whole for term, weight in weights.items()}


def rank(question: Question, readings: Sequence[Reading]) -> list[Passage]:
    """The passages that share anything with the question, best first."""
    weights = term_weights(question, readings)
    wanted = set(weights)
    ranked = []
    for reading in readings:
        found = [wanted.intersection(own) for own in reading.passage_terms]
        everywhere = dict.fromkeys(wanted & reading.vocabulary, _ON_PAGE)
        everywhere |= dict.fromkeys(wanted & reading.label_terms[reading.page.title], _IN_TITLE)
        for at, passage in enumerate(reading.passages):
            labelled = wanted & frozenset().union(*(reading.label_terms[label] for label in passage.labels))
            if not (found[at] or labelled):
                continue
            near = [
                n for n in range(max(0, at - 2), min(len(found), at + 2)) if reading.passages[n].block == passage.block
            ]
            worth = dict.fromkeys(set().union(*(found[n] for n in near)), _NEARBY)
            worth = {term: max(worth.get(term, 0), everywhere.get(term, 0)) for term in weights}
            worth |= dict.fromkeys(labelled, _IN_LABEL) | dict.fromkeys(found[at], _IN_SENTENCE)
            score = sum(weights[term] * worth[term] for term in weights) * _KIND[passage.kind]
            if question.wanted in ("number", "date", "version") and not re.search(r"\d", passage.text):
                score *= 0.85
            ranked.append(replace(passage, score=round(score, 4)))
    return sorted(ranked, key=lambda passage: -passage.score)
