"""A report as data. Markdown and every other form are rendered from this."""

from datetime import date
from typing import Literal

from ods_agent.core.base import Record
from ods_agent.core.claims import Claim
from ods_agent.core.records import Evidence, Form, Source, Totals
from ods_agent.core.text import shorten

BlockKind = Literal["paragraph", "item", "heading", "code", "header", "row", "note", "draft"]


class Sentence(Claim):
    """A sentence, a table row or a piece of code. `text` is plain, but for code spans and formulas."""

    label: str = ""  # where a quotation stands in its source, when it needs that to make sense
    markup: str = ""  # the text as safe inline Markdown, if it has emphasis
    cells: list[str] = []  # of a row, in the same form
    is_claim: bool = True  # words such as "Then run:" claim nothing, and carry no verdict
    moved_from: list[int] = []  # the writer's own marks, where code found the words in another source
    uncited: bool = False  # by the writer, so its marks are code's
    # What code is sure of, and no judge can clear:
    cites_nothing_real: bool = False  # a dead mark or an invented link
    number_differs: bool = False
    # What a judge found:
    contradicted: bool = False
    correction: list["Sentence"] = []  # what the source says instead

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


class Report(Record):
    title: str
    question: str = ""  # as it was understood, after a follow-up or a clarification
    language: str
    body: list[Block]  # empty if the sources do not answer the question
    gaps: list[str] = []
    notes: list[str] = []
    sources: list[Source] = []
    removed: list[Sentence] = []  # by --strict
    carried: list[Sentence] = []  # not shown by a refresh, because they have not changed
    complete: bool = True
    judge_failed: bool = False

    @property
    def sentences(self) -> list[Sentence]:
        """Those that claim something."""
        return [sentence for block in self.body for sentence in block.sentences if sentence.is_claim]

    def claims(self) -> list[Claim]:
        """Each once, though a lead may stand again in its excerpt."""
        shown: dict[object, Sentence] = {}
        for sentence in self.sentences + self.removed:
            shown.setdefault((sentence.text, *sentence.sources), sentence)
        quotes = {sentence.quote for sentence in shown.values()}
        unseen = {sentence.quote: sentence for sentence in self.carried if sentence.quote not in quotes}
        return [sentence.as_claim() for sentence in [*shown.values(), *unseen.values()]]

    def with_sentences(self, sentences: list[Sentence]) -> "Report":
        """With these in place of its `sentences`, one for one."""
        others = iter(sentences)
        body = [
            block.model_copy(update={"sentences": [next(others) if s.is_claim else s for s in block.sentences]})
            for block in self.body
        ]
        return self.model_copy(update={"body": body})

    def without_unsupported(self) -> "Report":
        body = [
            block.model_copy(update={"sentences": kept})
            for block in self.body
            if (kept := [s for s in block.sentences if s.verdict != "unsupported"]) or not block.sentences
        ]
        removed = [sentence for sentence in self.sentences if sentence.verdict == "unsupported"]
        return self.model_copy(
            update={"body": without_empty_sections(body), "removed": self.removed + removed, "notes": list(self.notes)}
        )

    def marked_sources(self) -> list[Source]:
        cited = {number for sentence in self.sentences for number in sentence.sources}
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
