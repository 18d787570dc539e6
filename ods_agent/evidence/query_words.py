"""What a query's words are worth among the pages read, and which of them each excerpt has."""

import math
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import accumulate

from ods_agent.evidence.indexed_page import Bag, Reading
from ods_agent.evidence.question import analyse
from ods_agent.language.words import any_spelling, is_han, terms

_CHINESE_WEIGHT = 0.4  # a word of two characters makes three terms
_MISSPELT = 6  # a shorter word is one slip from too many others
_ON_SUBJECT, _SHORT = 0.45, 6  # the coverage that a query of up to so many words must reach
_bag_of = lru_cache(maxsize=2_000)(Bag)  # the same sentences and headings are weighed for each query and round


class QueryWords:
    def __init__(self, query: str, readings: Sequence[Reading]) -> None:
        self.question = analyse(query)
        respelt = _respelt(self.question.names, readings)
        wanted = [term for asked in self.question.terms for term in respelt.get(asked, [asked])]
        counts = {term: _counts(term, readings) for term in _as_spelt(wanted, readings)}
        # Chinese has no spaces, so many of its pairs straddle two words: no page has them, but has their neighbours.
        in_words = "".join(term for term, found in counts.items() if found and _is_pair(term))
        self.counts = {t: found for t, found in counts.items() if found or not (_is_pair(t) and set(t) & set(in_words))}
        excerpts = sum(len(reading.excerpts) for reading in readings)
        rarity = {term: _rarity(term, len(found), excerpts) for term, found in self.counts.items()}
        whole = math.fsum(rarity.values())
        self.weights = {term: weight / whole for term, weight in rarity.items()}
        shares = [0.0] * excerpts
        for term, found in self.counts.items():
            for at in found:
                shares[at] += self.weights[term]
        self.coverage = max(shares, default=0.0)  # the most of the query that one excerpt has
        names = [name for name in self.question.names if terms(name)[0] not in respelt]
        self.unmentioned = [name for name in names if not _is_mentioned(name, readings)]

    @property
    def on_subject(self) -> bool:
        """Less is asked of a long query, since no one excerpt repeats all that a user tells of their case."""
        length = sum(_CHINESE_WEIGHT / 1.5 if is_han(term) else 1 for term in self.weights)
        if length <= _SHORT and not all(map(str.isdigit, self.unmentioned)):
            return False  # a name that no page has is the very subject
        return self.coverage >= _ON_SUBJECT * math.pow(min(1, _SHORT / (length or 1)), 0.6)

    def found_in(self, text: str) -> frozenset[str]:
        """The query's terms that a text has."""
        bag = _bag_of(text)
        return frozenset(term for term in self.weights if bag.count(term))

    def share(self, found: Iterable[str]) -> float:
        """How much of the query some of its terms make up, from 0 to 1. Rare ones count most."""
        return math.fsum(self.weights[term] for term in found)


def _rarity(term: str, holding: int, excerpts: int) -> float:
    # The added counts keep a few short pages from making a word that they share look worthless.
    rarity = math.log(1 + (excerpts + 20) / (holding + 2))
    return rarity * _CHINESE_WEIGHT if is_han(term) else rarity


def _counts(term: str, readings: Sequence[Reading]) -> dict[int, tuple[int, int]]:
    """By the excerpt's position among those of all the pages: how often in its text, and in its headings."""
    starts = accumulate((len(reading.excerpts) for reading in readings), initial=0)
    pages = zip(starts, readings, strict=False)
    return {start + at: count for start, reading in pages for at, count in reading.counts(term).items()}


def _is_pair(term: str) -> bool:
    return len(term) == 2 and is_han(term)


def _is_mentioned(name: str, readings: Sequence[Reading]) -> bool:
    whole, *parts = terms(name)
    spellings = [_as_spelt([whole], readings)]
    if len(parts) > 1 and parts[-1][0].isdigit():  # MIX4 may be written MIX 4
        spellings.append(parts)
    return any(all(map(reading.mentions, spelling)) for reading in readings for spelling in spellings)


def _respelt(names: Sequence[str], readings: Sequence[Reading]) -> dict[str, list[str]]:
    """For an identifier that no page has, the terms of a page's own way to join its parts."""
    respelt = {}
    for name in names:
        whole, spelling = terms(name)[0], any_spelling(name)
        if spelling and not any(reading.mentions(whole) for reading in readings):
            matches = (spelling.search(reading.page.text) for reading in readings)
            if found := next(filter(None, matches), None):
                respelt[whole] = terms(found[0])
    return respelt


def _as_spelt(wanted: Sequence[str], readings: Sequence[Reading]) -> list[str]:
    """The terms, but for a long one that no page has: that is taken for the nearest that a page does have."""
    spelt = []
    for term in wanted:
        if len(term) >= _MISSPELT and term.isalpha() and not any(reading.mentions(term) for reading in readings):
            alike = {other for reading in readings for other in reading.vocabulary if other[:2] == term[:2]}
            longer = sorted(other for other in alike if other.startswith(term) and len(other) <= len(term) + 4)
            term = next(iter(longer or get_close_matches(term, sorted(alike), 1, 0.82)), term)
        spelt.append(term)
    return spelt
