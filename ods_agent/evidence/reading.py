"""A page made ready for ranking."""

import re
from dataclasses import dataclass
from functools import cached_property

from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.words import comparable, terms
from ods_agent.records import Page, Passage, Source
from ods_agent.text import is_web_address


@dataclass(frozen=True)
class Reading:
    number: int
    page: Page

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_of(self.page.text, self.number, lines=not is_web_address(self.page.url))

    @cached_property
    def passage_terms(self) -> list[list[str]]:
        return [terms(passage.text) for passage in self.passages]

    @cached_property
    def label_terms(self) -> dict[str, frozenset[str]]:
        labels = {label for passage in self.passages for label in passage.labels}
        return {label: frozenset(terms(label)) for label in {self.page.title, *labels}}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset().union(*self.passage_terms, *self.label_terms.values(), terms(self.page.url))

    @cached_property
    def subject(self) -> str:
        """The title in comparable form, less any site name or bracketed aside."""
        return comparable(re.split(r" [(（|–—-]|[|_（,]", self.page.title)[0])

    def as_source(self) -> Source:
        return Source(id=self.number, **self.page.model_dump(include=set(Source.model_fields)))
