"""The one place that ranks the excerpts of the pages read, by BM25."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ods_agent.core.records import Excerpt
from ods_agent.evidence.bm25 import saturation
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.query_words import QueryWords

_HEADING_WEIGHT = 1.5
_NEIGHBOUR, _PAGE, _SEARCH_RANK = 0.2, 0.2, 0.1  # what each adds at most to an excerpt's own score of up to 1
_CANDIDATES = 200
_LISTING = 0.3  # what is left of its score to an index, a table of contents or a word list


@dataclass(frozen=True, eq=False)
class Ranking:
    words: QueryWords
    excerpts: list[Excerpt]  # best first; the best of every source that has a word of the query is among them


def rank(query: str, readings: Sequence[Reading]) -> Ranking:
    words = QueryWords(query, readings)
    return Ranking(words, _best_first(readings, _bm25(words, readings)))


def _bm25(words: QueryWords, readings: Sequence[Reading]) -> list[float]:
    lengths = [own.length for reading in readings for own, _ in reading.bags]
    usual = sum(lengths) / (len(lengths) or 1) or 1
    scores = [0.0] * len(lengths)
    for term, found in words.counts.items():
        for at, (in_text, in_headings) in found.items():
            bonus = _HEADING_WEIGHT if in_headings else 0
            scores[at] += words.weights[term] * saturation(in_text, lengths[at] / usual, bonus)
    listings = [listing for reading in readings for listing in reading.listings]
    return [score * _LISTING if listing else score for score, listing in zip(scores, listings, strict=True)]


def _best_first(readings: Sequence[Reading], scores: list[float]) -> list[Excerpt]:
    """An excerpt gains from a good neighbour, from a good page, and from the search engine's opinion of that page."""
    best, start = max(scores, default=0) or 1, 0
    scored: list[tuple[float, Excerpt]] = []
    for rank, reading in enumerate(readings, 1):
        own = [score / best for score in scores[start : start + len(reading.excerpts)]]
        start += len(own)
        page = _PAGE * max(own, default=0) + _SEARCH_RANK / rank**0.5
        neighbours = map(max, [0.0, *own], [*own[1:], 0.0]) if len(own) > 1 else own
        for excerpt, score, beside in zip(reading.excerpts, own, neighbours, strict=True):
            if score or beside:
                scored.append((score + _NEIGHBOUR * beside + page, excerpt))
    scored.sort(key=lambda pair: -pair[0])
    ranked: list[Excerpt] = []
    sources: set[int] = set()
    for score, excerpt in scored:
        if len(ranked) < _CANDIDATES or excerpt.source not in sources:
            ranked.append(replace(excerpt, score=round(score / scored[0][0], 3)))
            sources.add(excerpt.source)
    return ranked
