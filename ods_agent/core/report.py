"""A report as data. Markdown and every other form are rendered from this."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Literal

from ods_agent.core.base import Record
from ods_agent.core.claims import Claim
from ods_agent.core.items import Cell, ItemTable
from ods_agent.core.records import Evidence, Form, Source, Totals
from ods_agent.core.text import shorten
from ods_agent.core.versions import Comparison

BlockKind = Literal["paragraph", "item", "heading", "code", "header", "row", "note", "draft"]


class Sentence(Claim):
    """A sentence, a table row or a piece of code. `text` is plain, but for code spans and formulas."""

    label: str = ""  # where a quotation stands in its source, when it needs that to make sense
    markup: str = ""  # the text as safe inline Markdown, if it has emphasis
    cells: list[str] = []  # of a row, in the same form
    is_claim: bool = True  # words such as "Then run:" claim nothing, and carry no verdict
    moved_from: list[int] = []  # the writer's own marks, where code found the words in another source
    uncited: bool = False  # by the writer, so its marks are code's
    cites_nothing_real: bool = False  # a dead mark or an invented link, which no judge can clear
    number_differs: bool = False  # by code
    contradicted: bool = False  # by the judge
    judged: bool = False  # it was ruled on, even if the ruling did not count

    def as_claim(self) -> Claim:
        return Claim(**self.model_dump(include=set(Claim.model_fields)))


class Block(Record):
    """A block made of checked sentences, or else of our own words in `text`.

    A `draft` holds a model's Markdown in `text`, until the check puts checked blocks in its place.
    """

    kind: BlockKind
    sentences: list[Sentence] = []
    text: str = ""
    depth: int = 0  # how many list items it lies within
    marker: str = "-"  # of an item: "-" or "3."
    level: int = 2  # of a heading
    language: str = ""  # of code
    cells: list[str] = []  # of a table's header, as safe inline Markdown
    copied: bool = False  # from one source, so that one mark at its end serves


def without_empty_sections(body: list[Block]) -> list[Block]:
    """The blocks, less any heading or table header that has nothing under it."""
    kept: list[Block] = []
    for block in reversed(body):
        after = kept[-1] if kept else None
        if block.kind == "heading" and (not after or (after.kind == "heading" and after.level <= block.level)):
            continue
        if block.kind != "header" or (after and after.kind == "row"):
            kept.append(block)
    return kept[::-1]


Spot = tuple[int, int]  # of a sentence: which block, and where in it


def sentences_in(body: Sequence[Block]) -> dict[Spot, Sentence]:
    return {(at, own): sentence for at, block in enumerate(body) for own, sentence in enumerate(block.sentences)}


def with_replaced(body: Sequence[Block], new: Mapping[Spot, Sequence[Sentence]]) -> list[Block]:
    """With these in place of some sentences. A block that is left empty goes."""
    blocks: list[Block] = []
    lost: list[Block] = []
    for at, block in enumerate(body):
        sentences = [one for own, old in enumerate(block.sentences) for one in new.get((at, own), [old])]
        if block.kind == "row":  # which holds one
            blocks += [block.model_copy(update={"sentences": [row]}) for row in sentences]
        elif sentences or not block.sentences:
            blocks.append(_following(lost, block).model_copy(update={"sentences": sentences}))
            if block.kind == "heading" or block.marker == "1." or (block.kind != "item" and not block.depth):
                lost = [item for item in lost if item.depth < block.depth]
        elif block.kind == "item":
            lost.append(block)
    return without_empty_sections(blocks)


def _left_hanging(body: Sequence[Block], gone: set[Spot]) -> set[Spot]:
    """What stood under lost words, and would seem to stand under others; and words that lead into nothing."""
    hanging: set[Spot] = set()
    for at, block in enumerate(body):
        spots = [(at, own) for own in range(len(block.sentences))]
        leads_in = bool(spots) and block.kind != "code" and block.sentences[-1].text.endswith((":", "："))
        kinds = ("item", "code") if leads_in and block.kind == "paragraph" and not block.depth else ()
        end = at + 1
        while end < len(body) and (body[end].depth > block.depth or body[end].kind in kinds):
            end += 1
        under = {(below, own) for below in range(at + 1, end) for own in range(len(body[below].sentences))}
        if spots and (gone.issuperset(spots) or (leads_in and spots[-1] in gone)):
            hanging |= under
        elif leads_in and under and under <= gone:
            hanging.add(spots[-1])
    return hanging


def _following(lost: Sequence[Block], block: Block) -> Block:
    """A step closes up on the steps that were lost above it."""
    fewer = sum(item.depth == block.depth and item.marker != "-" for item in lost)
    if block.kind != "item" or not (fewer and block.marker[:-1].isdecimal()):
        return block
    return block.model_copy(update={"marker": f"{max(1, int(block.marker[:-1]) - fewer)}."})


class Report(Record):
    title: str
    question: str = ""  # as it was understood, after a follow-up or a clarification
    language: str
    cite: str | None = None  # the style of its references
    day: date | None = None  # on which its sources were read
    body: list[Block]  # empty if the sources do not answer the question
    gaps: list[str] = []
    notes: list[str] = []
    sources: list[Source] = []
    # Code attaches these, whatever the writer made of them.
    tables: list[ItemTable] = []
    comparisons: list[Comparison] = []
    removed: list[Sentence] = []  # by their writer, or by --strict
    carried: list[Sentence] = []  # not shown by a refresh, because they have not changed
    complete: bool = True
    judge_failed: bool = False

    @property
    def has_draft(self) -> bool:
        """A model's text that has yet to be checked."""
        return any(block.kind == "draft" for block in self.body)

    @property
    def sentences(self) -> list[Sentence]:
        """Those that claim something."""
        return [sentence for block in self.body for sentence in block.sentences if sentence.is_claim]

    @property
    def cells(self) -> list[Cell]:
        return [cell for table in self.tables for row in table.rows for cell in row.cells]

    def claims(self) -> list[Claim]:
        """Each once, though a lead may stand again in its excerpt."""
        shown: dict[object, Sentence] = {}
        for sentence in self.sentences + self.removed:
            shown.setdefault((sentence.text, *sentence.sources), sentence)
        quotes = {sentence.quote for sentence in shown.values()}
        unseen = {sentence.quote: sentence for sentence in self.carried if sentence.quote not in quotes}
        return [sentence.as_claim() for sentence in [*shown.values(), *unseen.values()]]

    def revised(self, new: Mapping[Spot, Sequence[Sentence]]) -> "Report":
        """With these in place of some sentences. One that has nothing in its place is kept among the `removed`."""
        old = sentences_in(self.body)
        new = {**new, **{spot: [] for spot in _left_hanging(self.body, {spot for spot in new if not new[spot]})}}
        gone = [old[at].model_copy(update={"removed": True}) for at in sorted(new) if old[at].is_claim and not new[at]]
        changes = {"body": with_replaced(self.body, new), "removed": self.removed + gone, "notes": list(self.notes)}
        return self.model_copy(update=changes)

    def without_unsupported(self) -> "Report":
        return self.revised({spot: [] for spot, s in sentences_in(self.body).items() if s.verdict == "unsupported"})

    def marked_sources(self) -> list[Source]:
        cited = {number for sentence in self.sentences for number in sentence.sources}
        cited.update(cell.citation.source for cell in self.cells if cell.citation)
        return [source.model_copy(update={"cited": source.id in cited}) for source in self.sources]


class Material(Evidence):
    """The evidence, and what a report on it should look like."""

    sources: list[Source] = []
    totals: Totals = Totals()
    form: Form = "fact"
    sections: list[str] = []  # the outline of a report that is written in parts
    section: str = ""  # the one to write
    preview: bool = False  # whether the draft may be shown while it is written


class Draft(Record):
    """What a writer gives. It has yet to be checked."""

    outline: Report
    shown: list[int] = []  # the places, among the excerpts that it was given, of those that it saw


class Brief(Material):
    """All that a writer is given."""

    question: str
    language: str
    today: date
    style: str | None = None

    def report(self, body: list[Block]) -> Report:
        return Report(title=title_for(self.question), language=self.language, body=body, sources=self.sources)


def title_for(question: str) -> str:
    return shorten(question, 140)
