"""The writer that needs no model: it quotes."""

import re
from collections.abc import Sequence

from ods_agent.evidence.answers import candidates
from ods_agent.evidence.question import Question, analyse
from ods_agent.evidence.sentences import leans_back
from ods_agent.evidence.words import terms
from ods_agent.phrases import say
from ods_agent.records import Passage
from ods_agent.report import Block, Report, Sentence
from ods_agent.text import columns, shorten
from ods_agent.writing.writer import Brief

LEAD_COLUMNS = 400
_LEAD_QUOTES, _DETAILS = 3, 3
_MARGIN = 3.0  # how far below the best score a passage may be
_DETAIL_COVERAGE = 0.75
_LABEL_COLUMNS = 60
_NEEDS_ITS_TERM = re.compile(r"(?i)(the default|sets?|returns?|specifies|(new|changed) in)\b")
_NUMBERING = re.compile(r"^(?:(?:Table|Chapter|Appendix|表) ?)?(?:[A-Z]?[\d.]*\.|第 ?\d+ ?章) +")


class QuotingWriter:
    def write(self, brief: Brief) -> Report:
        return brief.report(_summary(brief) if brief.summary else _answer(brief))

    def reply(self, brief: Brief) -> Report:
        return brief.report([Block(kind="paragraph", text=say(brief.language, "about_ods"))])


def _answer(brief: Brief) -> list[Block]:
    if brief.doubtful or not brief.passages:
        return []
    asked, best = analyse(brief.question), brief.passages[0]
    others = [
        passage for passage in brief.passages[1:] if passage.kind != "code" and passage.score > best.score - _MARGIN
    ]
    if asked.wanted != "anything" and any(candidates(asked, best.text)):
        others = [passage for passage in others if any(candidates(asked, passage.text))]
    antecedent = [
        p
        for p in brief.passages
        if leans_back(best.text) and (p.source, p.block, p.position + 1) == (best.source, best.block, best.position)
    ]
    lead = _fitting([best, *antecedent, *(passage for passage in others if passage not in antecedent)], asked)
    rest = [p for p in others if p not in lead and p.coverage >= _DETAIL_COVERAGE and p.kind != "fragment"]
    details = _items(rest[:_DETAILS], asked)
    heading = [Block(kind="heading", text=say(brief.language, "details"))] if details else []
    return [Block(kind="paragraph", sentences=_quotes(lead, asked)), *heading, *details]


def _summary(brief: Brief) -> list[Block]:
    asked = analyse(brief.question)
    by_source = {source.id: [p for p in brief.passages if p.source == source.id] for source in brief.sources}
    lead = _fitting([passages[0] for passages in by_source.values() if passages], asked)
    body = [Block(kind="paragraph", sentences=_quotes(lead, asked))] if lead else []
    for source in brief.sources:
        if rest := sorted((p for p in by_source[source.id] if p not in lead), key=lambda p: p.position):
            body += [Block(kind="heading", text=source.title), *_items(rest, asked)]
    return body


def _fitting(passages: Sequence[Passage], asked: Question) -> list[Passage]:
    """The first passage, and as many of the others as the lead has room for."""
    lead = list(passages[:1])
    for passage in passages[1:]:
        quotes = _quotes([*lead, passage], asked)
        if len(lead) < _LEAD_QUOTES and sum(columns(quote.label + quote.text) + 2 for quote in quotes) <= LEAD_COLUMNS:
            lead.append(passage)
    return lead


def _items(passages: Sequence[Passage], asked: Question) -> list[Block]:
    return [Block(kind="item", sentences=_quotes(group, asked)) for group in _together(passages)]


def _together(passages: Sequence[Passage]) -> list[list[Passage]]:
    """Sentences of one paragraph, side by side and in their own order."""
    groups: dict[tuple[int, int], list[Passage]] = {}
    for passage in passages:
        groups.setdefault((passage.source, passage.block), []).append(passage)
    return [sorted(group, key=lambda passage: passage.position) for group in groups.values()]


def _quotes(passages: Sequence[Passage], asked: Question) -> list[Sentence]:
    return [
        _quote(passage, "" if index else _label(passage, asked))
        for group in _together(passages)
        for index, passage in enumerate(group)
    ]


def _label(passage: Passage, asked: Question) -> str:
    """The heading or term that a quotation needs to make sense alone, if it needs one."""
    unsaid = set(asked.terms).difference(terms(passage.text))
    leans = passage.kind != "sentence" or leans_back(passage.text) or _NEEDS_ITS_TERM.match(passage.text)
    useful = [label for label in passage.labels if unsaid.intersection(terms(label))]
    label = next(iter(passage.labels[-1:] if leans else useful[-1:]), "")
    if label.endswith((":", "：")) and columns(label) > _LABEL_COLUMNS and not unsaid.intersection(terms(label)):
        return ""  # a long lead-in to a list, which says nothing when cut
    return shorten(_NUMBERING.sub("", label).rstrip(":：;"), _LABEL_COLUMNS)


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
