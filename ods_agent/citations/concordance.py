"""Which words and numbers stand in which passages: read once, to check any number of claims."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from ods_agent.core.claims import Verdict
from ods_agent.core.records import Passage
from ods_agent.evidence.packing import FOOTNOTE
from ods_agent.language.detection import writes_decimal_commas
from ods_agent.language.numbers import Number, numbers_in, with_decimal_points
from ods_agent.language.words import terms

Doubt = tuple[Verdict, str, str]  # with the name of a phrase, and its detail

_FILLER = frozenset(terms("yes no not however additionally furthermore moreover overall according source 是的 不是"))


def plain(text: str) -> str:
    return FOOTNOTE.sub("", unicodedata.normalize("NFKC", text))


# One draft is checked against its sources singly, in pairs and all together, so the same texts come again and again.
@lru_cache(maxsize=4096)
def numbers_of(text: str) -> list[Number]:
    return list(numbers_in(text))


@lru_cache(maxsize=4096)
def content_words(text: str) -> frozenset[str]:
    """The terms of a text other than its numbers, which are compared by value."""
    text = unicodedata.normalize("NFKC", text)
    kept, end = [], 0
    for number in numbers_of(text):
        if number.certain and not re.match("[A-Za-z_]", text[number.start - 1 : number.start]):
            kept.append(text[end : number.start])
            end = number.end
    return frozenset(terms(" ".join([*kept, text[end:]]))) - _FILLER


def _in_one_locale(passages: Sequence[Passage]) -> Iterator[str]:
    """Their texts, with each source's numbers read as that source writes them."""
    for _, own in groupby(passages, key=lambda passage: passage.source):
        texts = [plain(passage.text) for passage in own]
        yield from map(with_decimal_points, texts) if writes_decimal_commas(" ".join(texts[:300])) else texts


class Concordance:
    """A passage goes by its index. Its labels count as part of it."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.texts = list(_in_one_locale(passages))
        self._words = [
            content_words(text).union(*map(content_words, p.labels))
            for text, p in zip(self.texts, passages, strict=True)
        ]
        self.holding: dict[str, list[int]] = defaultdict(list)
        self._places = {(passage.source, passage.position): at for at, passage in enumerate(passages)}
        for at in range(len(passages)):
            for word in self.words_at(at):
                self.holding[word].append(at)

    def words_at(self, at: int) -> frozenset[str]:
        return self._words[at]

    def around(self, at: int) -> list[int]:
        """A passage and those on either side of it in its source."""
        places = [(self.passages[at].source, self.passages[at].position + step) for step in (-1, 1)]
        return [at, *(self._places[place] for place in places if place in self._places)]

    def words_around(self, at: int) -> frozenset[str]:
        return frozenset().union(*map(self.words_at, self.around(at)))

    @cached_property
    def numbers(self) -> list[tuple[int, str, Number]]:
        """Each number, with its passage and the text or label that it stands in."""
        return [
            (at, text, number)
            for at, passage in enumerate(self.passages)
            for text in (self.texts[at], *passage.labels)
            for number in numbers_of(text)
        ]
