"""Telling copies of one story on the web. The same words in two of the user's files are two facts, and never copies."""

import re
from collections.abc import Collection

from ods_agent.evidence.question import analyse
from ods_agent.language.words import terms

_BETWEEN_SENTENCES = re.compile(r"\n|(?<=[.!?]) |(?<=[。！？])")
_SHARED = 0.7  # of a copy's text; each site adds a headline, a credit or a notice of its own


def sentences_in(text: str) -> frozenset[str]:
    """Roughly cut, since both sides are cut alike. Headings are left out."""
    pieces = (piece.strip() for piece in _BETWEEN_SENTENCES.split(text))
    return frozenset(piece for piece in pieces if piece and not piece.startswith(("#", "<!--")))


def is_copy(sentences: Collection[str], original: frozenset[str], question: str) -> bool:
    """Pages made from one template share most of their text too, but each has its own say on the question."""
    shared = original.intersection(sentences)
    if not shared or sum(map(len, shared)) < _SHARED * sum(map(len, sentences)):
        return False
    asked = set(analyse(question).terms)

    def best_match(some: Collection[str]) -> int:
        return max((len(asked.intersection(terms(sentence))) for sentence in some), default=-1)

    return best_match(shared) > best_match(set(sentences) - shared)
