"""Passages as quotations that make sense alone."""

import re
from collections.abc import Sequence

from ods_agent.citations.quotations import quotation
from ods_agent.core.records import Passage, Source
from ods_agent.core.report import Block, Sentence
from ods_agent.core.text import columns, shorten
from ods_agent.evidence.indexed_page import NUMBERING
from ods_agent.language.sentences import leans_back
from ods_agent.language.words import terms

LEAD_COLUMNS = 400
_LEAD_QUOTES = 6
_LABEL_COLUMNS = 60
_SIGNATURE = re.compile(r"^(class|awaitable|coroutine) (?=\S+\.)|(?<=\w)\((?!\d\)).*")


class Quoter:
    def __init__(self, question: str, sources: Sequence[Source]) -> None:
        self._asked = set(terms(question))
        self._titles = {source.id: source.title for source in sources}

    def fitting(self, passages: Sequence[Passage]) -> list[Passage]:
        """The first passage, and as many of the others as a lead has room for."""
        lead = list(passages[:1])
        for passage in passages[1:]:
            width = sum(columns(quote.label + quote.text) + 2 for quote in self._quotes([*lead, passage]))
            if len(lead) < _LEAD_QUOTES and width <= LEAD_COLUMNS:
                lead.append(passage)
        return lead

    def paragraph(self, passages: Sequence[Passage]) -> Block:
        return Block(kind="paragraph", sentences=self._quotes(passages))

    def items(self, passages: Sequence[Passage]) -> list[Block]:
        """One for each paragraph that they come from, in the sources' order."""
        groups = _together(sorted(passages, key=lambda passage: (passage.source, passage.position)))
        return [Block(kind="item", sentences=self._quotes(group)) for group in groups]

    def _quotes(self, passages: Sequence[Passage]) -> list[Sentence]:
        quotes, said = [], ""
        for first, *others in _together(passages):
            label = self._label(first)
            quotes += [quotation(first, "" if label == said else label), *map(quotation, others)]
            said = label
        return quotes

    def _label(self, passage: Passage) -> str:
        """The nearest heading or term. A title is given only to add words of the question, or for a pronoun."""
        unsaid = self._asked.difference(terms(passage.text))
        for label in reversed(passage.labels):
            adds_words = bool(unsaid.intersection(terms(label)))
            long_lead_in = label.endswith((":", "：")) and columns(label) > _LABEL_COLUMNS  # it says nothing when cut
            if adds_words or not (long_lead_in or label == self._titles.get(passage.source)):
                return tidy(label)
        return tidy(self._titles.get(passage.source, "")) if leans_back(passage.text) else ""


def tidy(label: str) -> str:
    return shorten(_SIGNATURE.sub("", NUMBERING.sub("", label)).rstrip(":：;"), _LABEL_COLUMNS)


def _together(passages: Sequence[Passage]) -> list[list[Passage]]:
    """Sentences of one paragraph, side by side and in their own order."""
    groups: dict[tuple[int, int], list[Passage]] = {}
    for passage in passages:
        groups.setdefault((passage.source, passage.block), []).append(passage)
    return [sorted(group, key=lambda passage: passage.position) for group in groups.values()]
