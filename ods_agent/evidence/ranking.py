"""The one place that ranks the excerpts of the pages read: by BM25, and then by a scorer if one is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from ods_agent.core.records import Excerpt
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.query_words import QueryWords

# A second opinion on how well each text answers a query, as a logit. It gives none for a query that does not suit it.
Scorer = Callable[[str, Sequence[str]], list[float]]

_K1, _B = 1.2, 0.6
_HEADING_WEIGHT = 1.5
_NEIGHBOUR, _PAGE, _SEARCH_RANK = 0.2, 0.2, 0.1  # what each adds at most to an excerpt's own score of up to 1
_CANDIDATES = 200
_LISTING = 0.3  # what is left of its score to an index, a table of contents or a word list
_RESCORED, _LOGIT_WEIGHT = 12, 0.05


@dataclass(frozen=True, eq=False)
class Ranking:
    words: QueryWords
    excerpts: list[Excerpt]  # best first; the best of every source that has a word of the query is among them


def rank(query: str, readings: Sequence[Reading], scorer: Scorer | None = None) -> Ranking:
    words = QueryWords(query, readings)
    excerpts = _best_first(readings, _bm25(words, readings))
    if scorer and excerpts:
        excerpts = _rescored(words.question.text, excerpts[:_RESCORED], scorer) + excerpts[_RESCORED:]
    return Ranking(words, excerpts)


def _bm25(words: QueryWords, readings: Sequence[Reading]) -> list[float]:
    lengths = [own.length for reading in readings for own, _ in reading.bags]
    usual = sum(lengths) / (len(lengths) or 1) or 1
    scores = [0.0] * len(lengths)
    for term, found in words.counts.items():
        for at, (in_text, in_headings) in found.items():
            count = in_text / (1 - _B + _B * lengths[at] / usual)
            if in_headings:
                count += _HEADING_WEIGHT
            scores[at] += words.weights[term] * count / (count + _K1)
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
        for at, excerpt in enumerate(reading.excerpts):
            beside = max([*own[max(0, at - 1) : at], *own[at + 1 : at + 2]], default=own[at])
            if own[at] or beside:
                scored.append((own[at] + _NEIGHBOUR * beside + page, excerpt))
    scored.sort(key=lambda pair: -pair[0])
    ranked: list[Excerpt] = []
    sources: set[int] = set()
    for score, excerpt in scored:
        if len(ranked) < _CANDIDATES or excerpt.source not in sources:
            ranked.append(replace(excerpt, score=round(score / scored[0][0], 3)))
            sources.add(excerpt.source)
    return ranked


def _rescored(query: str, excerpts: list[Excerpt], scorer: Scorer) -> list[Excerpt]:
    logits = scorer(query, [": ".join([*excerpt.labels[-2:], excerpt.text]) for excerpt in excerpts])
    if not logits:
        return excerpts
    blended = [
        replace(excerpt, score=round(excerpt.score + _LOGIT_WEIGHT * (logit - fmean(logits)), 3))
        for excerpt, logit in zip(excerpts, logits, strict=True)
    ]
    return sorted(blended, key=lambda excerpt: -excerpt.score)
