"""Choosing the passages that go on: the best, with no repeats and no source crowding out the rest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ods_agent.evidence.question import analyse
from ods_agent.evidence.ranking import rank
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.sentences import leans_back
from ods_agent.evidence.words import terms
from ods_agent.records import Passage

_ON_TOPIC = 0.3  # if no passage covers this much of the question, none bears on it
_RELEVANT, _CLOSE = 0.4, 4.0  # a passage must have this share of the best coverage, or come this near the best score
_FOUND_BY_QUERY = 0.6
_CROWDING = 0.08  # each passage kept from a source takes this off the score of its next
_SAME = 0.8
_BY_QUESTION, _BY_QUERY, _ANTECEDENTS = 18, 3, 3


def select(question: str, readings: Sequence[Reading], queries: Sequence[str] = ()) -> list[Passage]:
    """The passages that bear on the question, best first.

    After them come, unscored, the sentences that the best lean on, and a few for each query in other words.
    """
    asked = analyse(question)
    ranked = rank(asked, readings)
    most = max((passage.coverage for passage in ranked), default=0)
    relevant = [
        p for p in ranked if p.coverage >= most * _RELEVANT or (p.coverage and p.score > ranked[0].score - _CLOSE)
    ]
    kept = _spread(relevant, _BY_QUESTION) if most >= _ON_TOPIC else []
    for passage in kept[:_ANTECEDENTS]:
        before = next(r for r in readings if r.number == passage.source).passages[passage.position - 1]
        if leans_back(passage.text) and passage.position and before.block == passage.block:
            kept.append(before)
    for query in map(analyse, queries):
        if not set(query.terms) <= set(asked.terms):
            found = [passage for passage in rank(query, readings) if passage.coverage >= _FOUND_BY_QUERY]
            kept += [replace(passage, score=0, coverage=0, confidence=0) for passage in found[:_BY_QUERY]]
    return distinct(kept, len(kept))


def _spread(ranked: Sequence[Passage], limit: int) -> list[Passage]:
    taken: Counter[int] = Counter()
    merit = {}
    for passage in ranked:
        merit[passage] = passage.score - _CROWDING * taken[passage.source]
        taken[passage.source] += 1
    return distinct(sorted(merit, key=merit.__getitem__, reverse=True), limit)


def distinct(passages: Iterable[Passage], limit: int) -> list[Passage]:
    """The first `limit` passages that do not repeat an earlier one."""
    kept: list[tuple[Passage, set[str]]] = []
    for passage in passages:
        own = set(terms(passage.text))
        if not any(_repeats(passage, own, *earlier) for earlier in kept):
            kept.append((passage, own))
            if len(kept) == limit:
                break
    return [passage for passage, _ in kept]


def _repeats(passage: Passage, own: set[str], earlier: Passage, other: set[str]) -> bool:
    """The same words with another number are a disagreement, and a short one under another term is another fact."""
    if any(term[0].isdigit() for term in own - other) or (len(own) < 6 and passage.labels[-1:] != earlier.labels[-1:]):
        return False
    return len(own & other) >= _SAME * len(own | other)


def overview(readings: Sequence[Reading], each: int) -> list[Passage]:
    """The `each` most telling passages of every source: early ones, and those in its commonest words."""
    chosen = []
    for reading in readings:
        counts = Counter(term for own in reading.passage_terms for term in set(own))
        merit = {
            passage: (
                passage.kind == "sentence",
                sum(counts[t] ** 0.5 for t in set(own)) / (len(own) + 8) / (at + 2) ** 0.3,
            )
            for at, (passage, own) in enumerate(zip(reading.passages, reading.passage_terms, strict=True))
        }
        chosen += distinct(sorted(merit, key=merit.__getitem__, reverse=True), each)
    return chosen
