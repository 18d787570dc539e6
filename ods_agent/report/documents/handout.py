"""What a document on pages says, down to its runs of text. The Word file and the PDF only draw it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from ods_agent.citations.documents.markdown import SOURCE_ANCHOR
from ods_agent.citations.inline_markdown import CODE_SPAN, VERBATIM
from ods_agent.core.records import Source
from ods_agent.core.report import Block, Sentence
from ods_agent.core.text import columns, is_web_address, one_line, printable
from ods_agent.language import label, say
from ods_agent.report.attached import ShownCell
from ods_agent.report.html.panels import link_to
from ods_agent.report.layout import INLINE, Node, claims_by_state, is_mostly_unchecked, nested
from ods_agent.report.markdown import closing_blocks, facts_of_sources, sign_of
from ods_agent.report.references.entries import entries_of
from ods_agent.report.results import NO_CHARACTER, Chart, shown_result
from ods_agent.report.sharing import SharedRun, scrubbed

_MOST_UPRIGHT_COLUMNS = 7


@dataclass
class StyledText:
    text: str
    style: Literal["", "code", "citation", "sign", "flag", "quiet", "old", "new"] = ""
    bold: bool = False
    italic: bool = False
    link: str = ""  # an address, or "#" and an anchor

    def __post_init__(self) -> None:
        self.text = NO_CHARACTER.sub("", printable(self.text))


@dataclass
class Part:
    """A list's children are its items, and an item's are what is indented under it."""

    kind: Literal["heading", "paragraph", "note", "caution", "code", "source", "ul", "ol", "item", "table", "chart"]
    spans: list[StyledText] = field(default_factory=list)
    number: int = 0  # a heading's level from 1, or an item's number
    anchor: str = ""
    children: list["Part"] = field(default_factory=list)
    header: list[list[StyledText]] = field(default_factory=list)
    rows: list[list[list[StyledText]]] = field(default_factory=list)
    figures: set[int] = field(default_factory=set)  # the columns that are set to the right
    chart: Chart | None = None

    @property
    def shares(self) -> list[float]:
        """Of a table's width, for each column: room for its longest word, and more if it says much."""
        needs = []
        for cells in zip(*filter(None, [self.header, *self.rows]), strict=True):
            texts = ["".join(span.text for span in cell) for cell in cells]
            word = max((len(word) for text in texts for word in re.findall(r"[!-~]+", text)), default=0)
            needs.append(3 + max(3, min(word, 20), min(max(map(columns, texts)), 200) ** 0.7))
        return [need / sum(needs) for need in needs]


@dataclass
class Handout:
    title: str
    language: str
    parts: list[Part]
    footer: str
    landscape: bool


def handout_of(run: SharedRun) -> Handout:
    info, report, language, writer = run.info, run.report, run.language, _HandoutBuilder(run)
    facts = [str(info.started.astimezone().date()), label(language, info.status)] if info else []
    states = claims_by_state(report)
    facts += [label(language, "count", len(claims), label(language, name)) for name, claims in states.items()]
    parts = [Part("note", [StyledText(" · ".join(facts))])] if facts else []
    if is_mostly_unchecked(states):
        parts.append(Part("caution", [StyledText(f"⚠ {label(language, 'mostly_unchecked')}")]))
    parts += [*writer.parts(nested(report.body)), *writer.tables(), *writer.comparisons()]
    parts += writer.parts(nested(closing_blocks(report)))
    if writer.cited:
        parts.append(Part("heading", [StyledText(say(language, "sources"))], number=1))
        parts += [part for source in writer.cited.values() for part in (writer.source(source), *writer.result(source))]
    widths = [*(len(block.cells) for block in report.body), *(len(part.header) for part in parts)]
    return Handout(
        title="".join(span.text for span in _plain(run.pathless(report.title))),
        language=language,
        parts=parts,
        footer=StyledText(label(language, "footer", info.ods_version, info.run_id)).text if info else "",
        landscape=max([0, *widths]) > _MOST_UPRIGHT_COLUMNS,
    )


class _HandoutBuilder:
    def __init__(self, run: SharedRun) -> None:
        self._run, self._colon = run, say(run.language, "colon")
        self._facts, self._entries = facts_of_sources(run.report), entries_of(run.report)
        self.cited = {source.id: source for source in run.report.marked_sources() if source.cited}

    def parts(self, nodes: list[Node]) -> Iterator[Part]:
        for node in nodes:
            block = node.block
            if node.tag == "table":
                yield self._table([row.block for row in node.children])
            elif node.tag:
                yield Part("ol" if node.tag == "ol" else "ul", children=list(map(self._item, node.children)))
            elif block.kind == "code":
                yield Part("code", [StyledText(self._run.pathless(block.text) or block.sentences[0].text)])
                if marks := [span for sentence in block.sentences for span in self._marks(sentence)]:
                    yield Part("paragraph", marks[1:])
            elif block.kind == "heading":
                yield Part("heading", self._words(block), number=max(1, block.level - 1))
            else:
                yield Part("note" if block.kind == "note" else "paragraph", self._words(block))

    def tables(self) -> Iterator[Part]:
        for table in self._run.tables:
            yield Part("heading", [StyledText(table.heading)], number=1)
            for note in (" ".join(table.remarks), *map(self._colon.join, table.questions)):
                yield Part("note", [StyledText(one_line(note))])
            rows = [[[StyledText(item)], *map(self._cell, cells)] for item, cells in table.rows]
            yield Part("table", header=[[StyledText(name)] for name in table.header], rows=rows)

    def comparisons(self) -> Iterator[Part]:
        for comparison in self._run.comparisons:
            yield Part("heading", [StyledText(comparison.heading)], number=1)
            yield from (Part("note", [StyledText(remark)]) for remark in comparison.remarks)
            for heading, differences in comparison.groups:
                if heading:
                    yield Part("heading", [StyledText(heading)], number=2)
                for one in differences:
                    spans = [StyledText(one.label, "sign" if one.numbers else "quiet", bold=one.numbers)]
                    spans.append(StyledText(f" ({one.where}) \n" if one.where else " \n", "quiet"))
                    spans += [StyledText(text, "" if side == "same" else side) for side, text in one.marked]
                    yield Part("paragraph", spans)
            if comparison.moved:
                yield Part("heading", [StyledText(say(self._run.language, "moved_sections"))], number=2)
                yield Part("ul", children=[Part("item", [StyledText(heading)]) for heading in comparison.moved])

    def source(self, source: Source) -> Part:
        link, address = link_to(source), self._run.origin_of(source)
        origin = StyledText(address, "quiet" if is_web_address(address) else "code", link=link)
        spans = [StyledText(f"[{source.id}] \t")]
        if source.retracted:
            spans += [StyledText(f"⚠\xa0{say(self._run.language, 'retracted')}", "flag", True), StyledText(" ")]
        for piece in self._entries.get(source.id, []):
            words = StyledText(self._run.pathless(piece.text), italic=piece.kind == "italic", link=piece.link)
            spans.append(origin if piece.kind == "address" else words)
        if source.id not in self._entries:
            spans.append(StyledText(one_line(self._run.pathless(source.title)), link=link))
            spans += [StyledText(" \n"), origin] if address else []
        if facts := self._facts[source.id]:
            spans.append(StyledText(f" ({one_line(self._run.pathless(scrubbed(', '.join(facts))))})", "quiet"))
        return Part("source", spans, anchor=f"{SOURCE_ANCHOR}{source.id}")

    def result(self, source: Source) -> Iterator[Part]:
        if source.query and not self._run.guarded:
            shown = shown_result(source.query, self._run)
            header, *rows = ([[StyledText(cell)] for cell in row] for row in (shown.columns, *shown.rows))
            yield Part("table", header=header, rows=rows, figures=shown.figures)
            yield from (Part("chart", chart=chart) for chart in shown.charts)
            if shown.remarks:
                yield Part("note", [StyledText(" · ".join(shown.remarks))])

    def _cell(self, cell: ShownCell) -> list[StyledText]:
        spans = [StyledText(cell.remark + self._colon * bool(cell.value), "quiet", italic=True)] if cell.remark else []
        spans.append(StyledText(one_line(cell.value) + "\xa0" * bool(cell.citation)))
        return [*spans, self._citation(cell.citation.source)] if cell.citation else spans

    def _citation(self, number: int) -> StyledText:
        return StyledText(f"[{number}]", "citation", link=f"#{SOURCE_ANCHOR}{number}" if number in self.cited else "")

    def _item(self, node: Node) -> Part:
        number = int(node.block.marker[:-1] or 0)
        return Part("item", self._words(node.block), number, children=list(self.parts(node.children)))

    def _table(self, blocks: list[Block]) -> Part:
        header = [styled(cell) for cell in blocks[0].cells]
        sentences = [block.sentences[0] for block in blocks if block.kind == "row"]
        width = len(header) or max(1, *(len(sentence.cells) for sentence in sentences))
        rows = []
        for sentence in sentences:
            rows.append([styled(cell) for cell in (sentence.cells + [""] * width)[:width]])
            rows[-1][-1] += self._marks(sentence)
        return Part("table", header=header if any(header) else [], rows=rows)

    def _words(self, block: Block) -> list[StyledText]:
        spans = _plain(self._run.pathless(block.text))
        for sentence in block.sentences:
            if spans:
                spans.append(StyledText(" "))
            if sentence.label:
                spans += [*(replace(span, italic=True) for span in _plain(sentence.label)), StyledText(self._colon)]
            spans += styled(sentence.markup) if sentence.markup else _plain(sentence.text)
            if not block.copied or sentence is block.sentences[-1]:
                spans += self._marks(sentence)
        return spans

    def _marks(self, sentence: Sentence) -> list[StyledText]:
        marks = list(map(self._citation, sentence.sources))
        if sign := sign_of(sentence):
            marks.append(StyledText(sign, "sign"))
        if sentence.verdict == "unsupported":
            flag = f"⚠\xa0{say(self._run.language, 'unsupported')}{self._colon}{one_line(sentence.reason or '')}"
            marks += [StyledText(" ")] if marks else []
            marks.append(StyledText(flag, "flag", bold=True))
        return [StyledText("\xa0"), *marks] if marks else []  # a mark stays on the line of its sentence


def _plain(text: str) -> list[StyledText]:
    pieces = enumerate(CODE_SPAN.split(one_line(text)))
    return [StyledText(piece[1:-1], "code") if at % 2 else StyledText(piece) for at, piece in pieces if piece]


def styled(markdown: str) -> list[StyledText]:
    """A formula is shown as it is written."""
    pieces = enumerate(VERBATIM.split(markdown.strip()))
    kept = "".join(
        re.sub(r"[\\*_]", r"\\\g<0>", piece) if at % 2 and piece[0] == "$" else piece for at, piece in pieces
    )
    spans = []
    within: Counter[str] = Counter()
    for token in INLINE.parseInline(kept)[0].children or []:
        within[token.tag] += token.nesting
        if token.content:
            style: Literal["", "code"] = "code" if token.type == "code_inline" else ""
            spans.append(StyledText(token.content, style, bold=within["strong"] > 0, italic=within["em"] > 0))
    return spans
