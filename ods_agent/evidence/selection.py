"""Choosing the passages that go on: the best, with no repeats and no source crowding out the rest."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ods_agent.evidence.question import analyse
from ods_agent.evidence.ranking import rank
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.words import terms
from ods_agent.records import Passage

RELEVANT = 0.35  # a passage that scores less does not bear on the question
_CROWDING = 0.97  # each passage kept from a source discounts its next by this
_SAME = 0.8


def select(questions: Sequence[str], readings: Sequence[Reading], limit: int = 24) -> list[Passage]:
    """The passages that bear on the first question or, less, on the queries after it. Best first."""
    best: dict[tuple[int, int], tuple[float, Passage]] = {}
    for number, question in enumerate(questions):
        taken: Counter[int] = Counter()
        for passage in rank(analyse(question), readings):
            if passage.score < RELEVANT:
                break
            merit = passage.score * _CROWDING ** taken[passage.source] * (0.7 if number else 1)
            taken[passage.source] += 1
            best.setdefault((passage.source, passage.position), (merit, passage))
    return distinct((passage for _, passage in sorted(best.values(), key=lambda pair: -pair[0])), limit)


def distinct(passages: Iterable[Passage], limit: int) -> list[Passage]:
    """The first `limit` passages that do not repeat an earlier one."""
    kept: list[tuple[Passage, set[str]]] = []
    for passage in passages:
        own = set(terms(passage.text))
        if not any(len(own & other) >= _SAME * len(own | other) for _, other in kept):
            kept.append((passage, own))
            if len(kept) == limit:
                break
    return [passage for passage, _ in kept]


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
