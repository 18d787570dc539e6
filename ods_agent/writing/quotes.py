"""Passages as quotations that make sense alone."""

import re
from collections.abc import Sequence

from ods_agent.evidence.question import Question
from ods_agent.evidence.reading import NUMBERING
from ods_agent.evidence.sentences import leans_back
from ods_agent.evidence.words import terms
from ods_agent.records import Passage
from ods_agent.report import Block, Sentence
from ods_agent.text import columns, shorten

LEAD_COLUMNS = 400
_LEAD_QUOTES = 4
_LABEL_COLUMNS = 60
_NEEDS_ITS_TERM = re.compile(r"(?i)(the default|sets?|returns?|specifies|(new|changed) in)\b")
_SIGNATURE = re.compile(r"^(class|awaitable|coroutine) (?=\S+\.)|(?<=\w)\((?!\d\)).*")


def fitting(passages: Sequence[Passage], asked: Question) -> list[Passage]:
    """The first passage, and as many of the others as a lead has room for."""
    lead = list(passages[:1])
    for passage in passages[1:]:
        width = sum(columns(quote.label + quote.text) + 2 for quote in _quotes([*lead, passage], asked))
        if len(lead) < _LEAD_QUOTES and width <= LEAD_COLUMNS:
            lead.append(passage)
    return lead


def paragraph(passages: Sequence[Passage], asked: Question) -> Block:
    return Block(kind="paragraph", sentences=_quotes(passages, asked))


def section(heading: str, passages: Sequence[Passage], asked: Question, *, in_order: bool = True) -> list[Block]:
    """A heading and its quotations; nothing if there are none."""
    groups = _together(
        sorted(passages, key=lambda passage: (passage.source, passage.position)) if in_order else passages
    )
    said = [heading, *(f"{heading} {_label(group[0], asked)}" for group in groups)]
    items = [
        Block(kind="item", sentences=_quotes(group, asked, before)) for group, before in zip(groups, said, strict=False)
    ]
    return [Block(kind="heading", text=heading), *items] if items else []


def tidy(label: str) -> str:
    return shorten(_SIGNATURE.sub("", NUMBERING.sub("", label)).rstrip(":：;"), _LABEL_COLUMNS)


def _together(passages: Sequence[Passage]) -> list[list[Passage]]:
    """Sentences of one paragraph, side by side and in their own order. Only what it leans on precedes the first."""
    groups: dict[tuple[int, int, bool], list[Passage]] = {}
    for passage in passages:
        first = passages[0]
        earlier = passage.position < first.position - leans_back(first.text)
        apart = earlier and (passage.source, passage.block) == (first.source, first.block)
        groups.setdefault((passage.source, passage.block, apart), []).append(passage)
    return [sorted(group, key=lambda passage: passage.position) for group in groups.values()]


def _quotes(passages: Sequence[Passage], asked: Question, said: str = "") -> list[Sentence]:
    """A label is left out if it was `said` just before."""
    quotes = []
    for group in _together(passages):
        label = _label(group[0], asked)
        quotes += [_quote(p, label if p is group[0] and label not in said else "") for p in group]
        said = label
    return quotes


def _label(passage: Passage, asked: Question) -> str:
    """The heading or term that a quotation needs to make sense alone, if it needs one."""
    unsaid = set(asked.terms).difference(terms(passage.text))
    leans = passage.kind != "sentence" or leans_back(passage.text) or _NEEDS_ITS_TERM.match(passage.text)
    useful = [label for label in passage.labels if unsaid.intersection(terms(label))]
    label = next(iter(passage.labels[-1:] if leans else useful[-1:]), "")
    if label.endswith((":", "：")) and columns(label) > _LABEL_COLUMNS and label not in useful:
        return ""  # a long lead-in to a list, which says nothing when cut
    return tidy(label)


def _quote(passage: Passage, label: str) -> Sentence:
    as_written = passage.cells or passage.text
    return Sentence(
        text=passage.text,
        label=label,
        sources=[passage.source],
        # A row is given with its column names, which is not word for word.
        verdict="quoted" if as_written == passage.text else "matches",
        quote=as_written,
        place=passage.place or None,
    )
