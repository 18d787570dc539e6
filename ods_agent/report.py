"""A report as data. Markdown and every other form are rendered from this."""

from typing import Literal

from ods_agent.records import Claim, Record, Source


class Sentence(Claim):
    label: str = ""  # where a quotation stands in its source, when it needs that to make sense


class Block(Record):
    """A paragraph or list item made of checked sentences, or else words of our own in `text`."""

    kind: Literal["paragraph", "item", "heading", "code"]
    sentences: list[Sentence] = []
    text: str = ""


def without_empty_sections(body: list[Block]) -> list[Block]:
    """The blocks, less any heading that has nothing under it."""
    following = [*(block.kind for block in body[1:]), "heading"]
    return [block for block, after in zip(body, following, strict=False) if not block.kind == after == "heading"]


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

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for block in self.body for sentence in block.sentences]

    def claims(self) -> list[Claim]:
        shown = self.sentences + self.removed
        unseen = {s.quote: s for s in self.carried if all(s.quote != other.quote for other in shown)}
        return [Claim(**sentence.model_dump(exclude={"label"})) for sentence in [*shown, *unseen.values()]]

    def without_unsupported(self) -> "Report":
        body = [
            block.model_copy(update={"sentences": kept})
            for block in self.body
            if (kept := [s for s in block.sentences if s.verdict != "unsupported"]) or not block.sentences
        ]
        removed = [sentence for sentence in self.sentences if sentence.verdict == "unsupported"]
        return self.model_copy(
            update={"body": without_empty_sections(body), "removed": removed, "notes": list(self.notes)}
        )

    def marked_sources(self) -> list[Source]:
        cited = {number for sentence in self.sentences for number in sentence.sources}
        return [source.model_copy(update={"cited": source.id in cited}) for source in self.sources]
