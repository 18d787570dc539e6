"""The writer that needs no model. It leads with the best sentences, and shows the best excerpts whole."""

from collections.abc import Sequence

from ods_agent.citations.quotations import quotation
from ods_agent.core.records import Excerpt, Passage
from ods_agent.core.report import Block, Brief, Draft, Report
from ods_agent.core.text import columns, one_line
from ods_agent.evidence.excerpts import has_warning
from ods_agent.evidence.leads import AS_GOOD, SURE
from ods_agent.evidence.news import date_of
from ods_agent.evidence.passages import as_shown, is_in, passages_of
from ods_agent.language import say
from ods_agent.language.sentences import leans_back
from ods_agent.language.words import terms
from ods_agent.report.copied_excerpts import sections
from ods_agent.report.quoter import Quoter, tidy

_EXCERPT_COLUMNS, _HEADING_COLUMNS = 6_000, 70
_FEW_ROWS = 2
_MARGIN = 2.0  # how far below the best score a sentence may be and still join a lead that is in doubt


class QuotingWriter:
    def write(self, brief: Brief) -> Draft:
        """It cannot count or compare, so a table's rows count as seen only if the reader sees them."""
        results = {source.id for source in brief.sources if source.query}
        own = brief.model_copy(update={"excerpts": [e for e in brief.excerpts if e.source not in results]})
        report = _with_profile(self._report(own), brief)
        printed = {passage.text for sentence in report.sentences for passage in sentence.passages}
        shown = [at for at, excerpt in enumerate(brief.excerpts) if _rows_are_in(printed, excerpt)]
        return Draft(outline=report, shown=shown)

    def _report(self, brief: Brief) -> Report:
        if not (brief.on_subject and brief.leads):
            return brief.report([])
        if brief.form == "summary":
            return brief.report(_summary(brief))
        lead, standing = lead_for(brief), _standing(brief)
        if brief.form == "news":
            body = [*(_news_item(entry, brief) for entry in brief.leads), standing]
        elif brief.section:  # its best sentence goes into the summary
            body = sections(_worth_showing(brief, lead), brief.sources, brief.language)
        else:
            body = [Quoter(brief.question, brief.sources).paragraph(lead), standing]
            body += sections(_worth_showing(brief, lead), brief.sources, brief.language)
        return brief.report(body).model_copy(update={"complete": brief.sure})

    def summarise(self, brief: Brief, sections: Report) -> Report:
        """The best sentence of each section."""
        lead = Quoter(brief.question, brief.sources).paragraph(brief.leads)
        return brief.report([lead, _standing(brief)] if brief.leads else []).model_copy(update={"gaps": sections.gaps})

    def reply(self, brief: Brief) -> Report:
        return brief.report([Block(kind="paragraph", text=say(brief.language, "about_ods"))])


def _profile(brief: Brief) -> list[Block]:
    """The results of queries. The first is one row of figures, and leads. Nothing if no query ran."""
    results = {source.id for source in brief.sources if source.query and source.query.rows}
    tables = [
        Excerpt(blocks, excerpt.source, excerpt.position)
        for excerpt in brief.excerpts
        if excerpt.source in results and (blocks := tuple(b for b in excerpt.blocks if b.kind in ("header", "row")))
    ]
    if not tables:
        return []
    figures = [quotation(passage) for passage in passages_of(tables[:1]) if passage.kind == "row"]
    return [
        Block(kind="paragraph", sentences=figures),
        Block(kind="note", text=say(brief.language, "profile")),
        *sections(tables[1:], brief.sources, brief.language),
    ]


def _with_profile(report: Report, brief: Brief) -> Report:
    """It leads, unless the question has words that pick out one row."""
    if not (profile := _profile(brief)):
        return report
    asked = set(terms(brief.question))
    picked = [asked.intersection(terms(lead.cells or lead.text)) for lead in brief.leads]
    if report.body and picked[0] and sum(picked[0] <= words for words in picked) <= _FEW_ROWS:
        heading = Block(kind="heading", text=say(brief.language, "profile_heading"))
        return report.model_copy(update={"body": [*report.body, heading, *profile]})
    # Rows that merely have the question's words add nothing to it.
    others = {source.id for source in brief.sources if not (source.query or (source.extent and source.extent.rows))}
    kept = [excerpt for excerpt in _worth_showing(brief, []) if excerpt.source in others] if report.body else []
    body = profile + sections(kept, brief.sources, brief.language)
    return report.model_copy(update={"body": body, "complete": False})


def _rows_are_in(printed: set[str], excerpt: Excerpt) -> bool:
    rows = {as_shown([block]) for block in excerpt.blocks if block.kind == "row"}
    return rows <= printed or as_shown(excerpt.blocks) in printed


def _standing(brief: Brief) -> Block:
    return Block(kind="note", text=say(brief.language, "likely_answer" if brief.sure else "looks_relevant"))


def lead_for(brief: Brief) -> list[Passage]:
    """The best sentence on each part of the question, or else those that could nearly as well be the answer."""
    firsts = {passage.topic: passage for passage in reversed(brief.leads)}
    if brief.form in ("parts", "comparison"):
        wanted = [firsts[topic] for topic in sorted(firsts) if topic or brief.form == "comparison" or len(firsts) == 1]
        return list({(passage.source, passage.position): passage for passage in wanted}.values())
    best = brief.leads[0]
    is_clear = brief.sure or (best.kind == "row" and best.coverage >= SURE)
    near = [passage for passage in brief.leads if passage.score >= best.score - (AS_GOOD if is_clear else _MARGIN)]
    near = [p for p in near if p.kind != "code" or p.coverage or p is best]  # not a line that merely stands nearby
    if brief.sure:  # a pronoun from another paragraph could only confuse a good answer
        near = [p for p in near if not leans_back(p.text) or (p.source, p.block) == (best.source, best.block)]
    return Quoter(brief.question, brief.sources).fitting(near)


def left_out_of(summary: Report, brief: Brief) -> list[Block]:
    """By quotation, each source that a model's summary has nothing sound on."""
    sound = [sentence for sentence in summary.sentences if sentence.verdict != "unsupported"]
    covered = {number for sentence in sound for number in sentence.sources}
    best = {passage.source: passage for passage in reversed(brief.leads) if passage.source not in covered}
    return _by_source(brief, list(best.values()))


def _by_source(brief: Brief, passages: Sequence[Passage]) -> list[Block]:
    quoter, body = Quoter("", brief.sources), []
    for source in brief.sources:
        if items := quoter.items([passage for passage in passages if passage.source == source.id]):
            body += [Block(kind="heading", text=source.title), *items]
    return body


def _worth_showing(brief: Brief, lead: Sequence[Passage]) -> list[Excerpt]:
    """Those around the lead, then the other best ones unless the question is settled."""
    around = [excerpt for passage in lead for excerpt in brief.excerpts if is_in(passage, excerpt)]
    if brief.sure:
        beside = {(excerpt.source, excerpt.position + step) for excerpt in around for step in (-1, 1)}
        candidates = around + [e for e in brief.excerpts if (e.source, e.position) in beside and has_warning(e)]
    else:
        candidates = around + brief.excerpts
    quoted = " ".join(passage.text for passage in sorted(lead, key=lambda passage: passage.position))
    shown: list[Excerpt] = []
    room = _EXCERPT_COLUMNS
    for excerpt in dict.fromkeys(candidates):
        size = columns(excerpt.text) + _HEADING_COLUMNS
        adds_nothing = all(block.kind == "text" and one_line(block.text) in quoted for block in excerpt.blocks)
        if (brief.section or not adds_nothing) and (size <= room or not shown):
            shown.append(excerpt)
            room -= size
    return shown


def _news_item(entry: Passage, brief: Brief) -> Block:
    source = next(source for source in brief.sources if source.id == entry.source)
    label, day = tidy(next(reversed(entry.labels), source.title)), date_of(entry.labels, source.published)
    if day and str(day) not in label:
        label = f"{day}{say(brief.language, 'comma')}{label}"
    return Block(kind="item", sentences=[quotation(entry, label)])


def _summary(brief: Brief) -> list[Block]:
    quoter = Quoter("", brief.sources)
    lead = quoter.fitting(list({passage.source: passage for passage in reversed(brief.leads)}.values())[::-1])
    return [quoter.paragraph(lead), *_by_source(brief, [passage for passage in brief.leads if passage not in lead])]
