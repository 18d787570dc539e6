"""A page made ready for ranking."""

import re
from dataclasses import dataclass
from functools import cached_property

from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.words import comparable, terms
from ods_agent.records import Page, Passage, Source
from ods_agent.text import is_web_address

_WORDS_A_RUN = 40

NUMBERING = re.compile(r"^(?:(?:Table|Chapter|Appendix|表) ?)?(?:[A-Z]?[\d.]*\.|第 ?\d+ ?章) +")


def subject_of(title: str) -> str:
    """A title in comparable form, less any site name or bracketed aside."""
    return comparable(re.split(r" [(（|–—-]|[|_（,]", title)[0])


@dataclass(frozen=True)
class Reading:
    number: int
    page: Page

    @cached_property
    def is_word_list(self) -> bool:
        """Thousands of words with no punctuation. It has the words of any question, and says nothing with them."""
        text = self.page.text
        pieces = text.count("\n") + text.count(" ")
        return pieces > 5_000 and len(text) < 20 * pieces and sum(map(text.count, ".,|。，(=")) < pieces / 1_000

    @cached_property
    def passages(self) -> list[Passage]:
        if self.is_word_list:
            listed = self.page.text.split()
            runs = (" ".join(listed[at : at + _WORDS_A_RUN]) for at in range(0, len(listed), _WORDS_A_RUN))
            return [Passage(run, self.number, "fragment", block=at, position=at) for at, run in enumerate(runs)]
        return passages_of(self.page.text, self.number, lines=not is_web_address(self.page.url))

    @cached_property
    def passage_terms(self) -> list[list[str]]:
        if self.is_word_list:  # too many to stem
            return [passage.text.lower().split() for passage in self.passages]
        return [terms(passage.text) for passage in self.passages]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """For each term, the passages that have it."""
        found: dict[str, list[int]] = {}
        for at, own in enumerate(self.passage_terms):
            for term in own:
                found.setdefault(term, []).append(at)
        return found

    @cached_property
    def label_terms(self) -> dict[str, frozenset[str]]:
        labels = {label for passage in self.passages for label in passage.labels}
        return {label: frozenset(terms(NUMBERING.sub("", label))) for label in {self.page.title, *labels}}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.positions).union(*self.label_terms.values(), terms(self.page.url))

    @cached_property
    def subject(self) -> str:
        return subject_of(self.page.title)

    def as_source(self) -> Source:
        return Source(id=self.number, **self.page.model_dump(include=set(Source.model_fields)))
