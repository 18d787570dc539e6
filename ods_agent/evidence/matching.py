"""A question's terms as they show up in the pages read: in which spellings, and how much each tells."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from ods_agent.evidence.question import Question
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.words import is_han, terms

# Words that questions and documents commonly use for one another.
_ALIKE = [
    frozenset(terms(group))
    for group in (
        "maximum max limit largest biggest highest",
        "minimum min smallest lowest",
        "big large size",
        "long length duration",
        "add added introduce new",
        "remove drop delete",
        "start begin began establish founded",
        "create make build",
        "author write writer",
        "born birth",
        "wife husband spouse married",
        "film movie",
        "cost price",
        "call name known",
        "locate situated based",
        "fast quick speed",
        "store keep save",
    )
]
_SHARED_PREFIX = 6  # postgres and postgresql; also forgives a slip late in a long word


class Matcher:
    def __init__(self, question: Question, readings: Sequence[Reading]) -> None:
        self.question = question
        vocabulary = frozenset().union(*(reading.vocabulary for reading in readings))
        # Chinese has no spaces, so many of its pairs straddle two words. Those that no page has are such pairs.
        wanted = [term for term in question.terms if term in vocabulary or not (is_han(term) and len(term) == 2)]
        self._spellings = _spellings(wanted, vocabulary)
        self.found = {r.number: [self.within(own) for own in r.passage_terms] for r in readings}
        self.on_page = {
            reading.number: self.within(self._spellings.keys() & reading.vocabulary) for reading in readings
        }
        mentioned = frozenset().union(*self.on_page.values())
        self.unmentioned = [name for name in question.names if terms(name)[0] not in mentioned]
        self.weights = self._weigh(wanted)
        self.key_term = max((term for term in wanted if term in mentioned), key=self.weights.__getitem__, default="")

    def within(self, other_terms: Iterable[str]) -> frozenset[str]:
        """The question's terms that these stand for."""
        spellings = self._spellings
        return frozenset([spellings[term] for term in other_terms if term in spellings])

    def as_asked(self, term: str) -> str | None:
        return self._spellings.get(term)

    def share(self, found: Iterable[str]) -> float:
        return math.fsum(self.weights[term] for term in found)

    def _weigh(self, wanted: list[str]) -> dict[str, float]:
        """Rarer terms weigh more, and the weights sum to one."""
        passages = [found for own in self.found.values() for found in own]
        counts = Counter(term for found in passages for term in found)
        whole_words = {terms(word)[0] for word in self.question.keywords}
        names = {terms(name)[0] for name in self.question.names if name.isalpha()}
        weights = {}
        for term in wanted:
            weight = math.log(2 + (len(passages) + 20) / (counts[term] + 3))
            if is_han(term):
                weight *= 0.4  # a word of two characters has three terms
            elif term not in whole_words:
                weight *= 0.25  # part of an identifier
            elif term in names and len(self.on_page) > 2:
                # A name on every page is what the pages are about. They need not repeat it in the answer.
                weight *= 1.3 - 0.9 * (sum(term in found for found in self.on_page.values()) / len(self.on_page)) ** 2
            weights[term] = weight
        whole = math.fsum(weights.values())
        return {term: weight / whole for term, weight in weights.items()}


def _spellings(wanted: list[str], vocabulary: frozenset[str]) -> dict[str, str]:
    """For each term of the pages that stands for one of the question's: which."""
    by_prefix = {term[:_SHARED_PREFIX]: term for term in wanted if len(term) >= _SHARED_PREFIX and term.isalpha()}
    spellings = {
        other: term
        for other in vocabulary
        if (term := by_prefix.get(other[:_SHARED_PREFIX])) and other.isalpha() and abs(len(other) - len(term)) <= 3
    }
    spellings |= {other: term for term in wanted for group in _ALIKE if term in group for other in group}
    return spellings | {term: term for term in wanted}
