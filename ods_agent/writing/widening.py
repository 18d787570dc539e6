"""A draft may rightly say what a source says outside the passages that were kept. So look there too."""

from collections.abc import Sequence
from functools import cache

from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.words import terms
from ods_agent.records import Passage
from ods_agent.text import is_web_address
from ods_agent.writing.draft import DraftPart
from ods_agent.writing.writer import Brief

_ALIKE = 0.7


def with_closest_passages(brief: Brief, parts: Sequence[DraftPart]) -> Brief:
    """The brief, and for each sentence the passage of each cited page that has most of its words."""
    pages = {source.id: page for source, page in zip(brief.sources, brief.pages, strict=False)}

    @cache
    def whole(number: int) -> list[tuple[Passage, str]]:
        page = pages[number]
        return [(p, p.text.casefold()) for p in passages_of(page.text, number, lines=not is_web_address(page.url))]

    found = {(passage.source, passage.position): passage for passage in brief.passages}
    for sentence in (sentence for part in parts for sentence in part.sentences):
        # Looking for stems as substrings spares cutting whole pages into terms again.
        stems = {term.removesuffix("i") for term in terms(sentence.text)}
        for number in filter(pages.__contains__, sentence.cites):
            scored = [(sum(map(text.__contains__, stems)), -len(text), passage) for passage, text in whole(number)]
            shared, _, closest = max(scored, key=lambda row: row[:2], default=(0, 0, None))
            if closest and shared >= _ALIKE * len(stems):
                found.setdefault((number, closest.position), closest)
    return brief.model_copy(update={"passages": list(found.values())})
