"""The writer that needs no model: it quotes."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from ods_agent.evidence.words import comparable
from ods_agent.phrases import say
from ods_agent.records import Passage
from ods_agent.report import Block, Report, Sentence
from ods_agent.text import columns, shorten
from ods_agent.writing.writer import Brief

LEAD_COLUMNS = 400
_DETAILS = 5
_LEAD_SHARE, _DETAIL_SHARE = 0.9, 0.7  # of the best score


class QuotingWriter:
    def write(self, brief: Brief) -> Report:
        return brief.report(_summary(brief) if brief.summary else _answer(brief))

    def reply(self, brief: Brief) -> Report:
        return brief.report([Block(kind="paragraph", text=say(brief.language, "about_ods"))])


def _answer(brief: Brief) -> list[Block]:
    if brief.doubtful or not brief.passages:
        return []
    best = brief.passages[0].score
    lead = _fitting(passage for passage in brief.passages if passage.score >= best * _LEAD_SHARE)
    rest = [p for p in brief.passages if p not in lead and p.score >= best * _DETAIL_SHARE and p.kind != "fragment"]
    details = _items(rest[:_DETAILS])
    heading = [Block(kind="heading", text=say(brief.language, "details"))] if details else []
    return [Block(kind="paragraph", sentences=_quotes(lead)), *heading, *details]


def _summary(brief: Brief) -> list[Block]:
    by_source = {source.id: [p for p in brief.passages if p.source == source.id] for source in brief.sources}
    lead = _fitting(passages[0] for passages in by_source.values() if passages)
    body = [Block(kind="paragraph", sentences=_quotes(lead))] if lead else []
    for source in brief.sources:
        if rest := sorted((p for p in by_source[source.id] if p not in lead), key=lambda p: p.position):
            body += [Block(kind="heading", text=source.title), *_items(rest)]
    return body


def _fitting(passages: Iterable[Passage]) -> list[Passage]:
    lead: list[Passage] = []
    for passage in passages:
        if lead and sum(columns(quote.label + quote.text) + 3 for quote in _quotes([*lead, passage])) > LEAD_COLUMNS:
            break
        lead.append(passage)
    return lead


def _items(passages: Sequence[Passage]) -> list[Block]:
    return [Block(kind="item", sentences=_quotes(group)) for group in _together(passages)]


def _together(passages: Sequence[Passage]) -> list[list[Passage]]:
    """Sentences of one paragraph, side by side and in their own order."""
    groups: dict[tuple[int, int], list[Passage]] = {}
    for passage in passages:
        groups.setdefault((passage.source, passage.block), []).append(passage)
    return [sorted(group, key=lambda passage: passage.position) for group in groups.values()]


def _quotes(passages: Sequence[Passage]) -> list[Sentence]:
    ordered = [passage for group in _together(passages) for passage in group]
    return [
        _quote(passage, labelled=not index)
        for _, run in groupby(ordered, key=lambda passage: (passage.source, passage.labels))
        for index, passage in enumerate(run)
    ]


def _quote(passage: Passage, *, labelled: bool) -> Sentence:
    label = passage.labels[-1] if labelled and passage.labels else ""
    as_written = passage.cells or passage.text
    return Sentence(
        text=passage.text,
        label="" if comparable(label) in comparable(passage.text) else shorten(label.rstrip(":："), 50),
        sources=[passage.source],
        # A row is given with its column names, which is not word for word.
        verdict="quoted" if as_written == passage.text else "matches",
        quote=as_written,
        place=passage.place or None,
    )
