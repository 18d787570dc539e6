"""Sources that resemble each other: copies of one story on the web, and files of one kind, such as contracts."""

import re
from collections.abc import Collection

from ods_agent.evidence.question import analyse
from ods_agent.language.words import terms

_SENTENCE_ENDS = (". ", "! ", "? ", "。", "！", "？")
_DATELINE = re.compile(r"^[^.。]{0,50}[)）] ?[-–—]+ ?|^[A-Z][A-Z ,]{3,30} ?[-–—]+ ")
_ALIKE, _SAMPLE = 0.4, 8_000  # of the words of two files, in so many characters of each
_SHARED = 0.7  # of a copy's text; each site adds a headline, a credit or a notice of its own


def sentences_in(text: str) -> frozenset[str]:
    """Roughly cut, since both sides are cut alike. Headings are left out."""
    for end in _SENTENCE_ENDS:
        text = text.replace(end, f"{end}\n")
    pieces = (_without_dateline(piece.strip()) for piece in text.split("\n"))
    return frozenset(piece for piece in pieces if piece and not piece.startswith(("#", "<!--")))


def _without_dateline(sentence: str) -> str:
    dateline = _DATELINE.match(sentence)
    return sentence[dateline.end() :] if dateline else sentence


def is_copy(sentences: Collection[str], original: frozenset[str], question: str) -> bool:
    """Pages made from one template share most of their text too, but each has its own say on the question."""
    shared = original.intersection(sentences)
    if not shared or sum(map(len, shared)) < _SHARED * sum(map(len, sentences)):
        return False
    asked = set(analyse(question).terms)

    def best_match(some: Collection[str]) -> int:
        return max((len(asked.intersection(terms(sentence))) for sentence in some), default=-1)

    return best_match(shared) > _SHARED * best_match(set(sentences) - shared)


def words_of_file(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text[:_SAMPLE]) if not term[0].isdigit())


def are_alike(words: frozenset[str], other: frozenset[str]) -> bool:
    return len(words & other) >= _ALIKE * len(words | other)
