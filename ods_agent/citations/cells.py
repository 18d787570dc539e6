"""From one item's text to its cells. A model gives the values, and each counts only if code finds its quotation."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema, model_validator

from ods_agent.citations.quotations import citation_for, quotation
from ods_agent.clients.model import Model
from ods_agent.clients.prompts import Prompt, render
from ods_agent.clients.structured import Entries, OptionalText, Text
from ods_agent.core.base import Record
from ods_agent.core.items import Cell, ItemField
from ods_agent.core.records import Excerpt, ItemAnswers, Source
from ods_agent.core.text import one_line, shorten
from ods_agent.evidence.coverage import coverage_of
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.leads import leads
from ods_agent.evidence.packing import fitting, inert, pack, tokens_of
from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.ranking import rank
from ods_agent.language.words import as_whole_words, terms

_FRAME_TOKENS, _FIELD_TOKENS = 320, 80  # of a call: its instructions, and each question with its answer
_PARTS_TOKENS = 2_500  # for each field, and once more, of what is not read whole
_LONGEST_VALUE = 500


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(map(_as_text, value))
    return "" if value in (None, "null") else one_line(str(value))


class FieldValue(Record):
    name: str
    quote: OptionalText = None
    value: Annotated[str, BeforeValidator(_as_text), WithJsonSchema({"type": ["string", "null"]})] = ""


class ValuesReply(Record):
    values: Entries[FieldValue]
    known_as: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _bare_list(cls, reply: Any) -> Any:
        return {"values": reply} if isinstance(reply, list) else reply


def text_tokens(size: int | None, fields: int, room: int) -> int:
    """How much of an item is shown: a file of this `size` whole if it fits the `room`, and otherwise its best parts."""
    return size if size is not None and size <= room else min(room, _PARTS_TOKENS * (fields + 1))


def call_tokens(size: int | None, fields: int, room: int) -> int:
    """About what asking it will take."""
    return text_tokens(size, fields, room) + _FRAME_TOKENS + _FIELD_TOKENS * fields


def size_in_tokens(readings: Sequence[Reading]) -> int:
    excerpts = [excerpt for reading in readings for excerpt in reading.excerpts]
    return tokens_of(excerpts, [reading.as_source() for reading in readings])


def answers_by_model(
    name: str, fields: Sequence[ItemField], readings: Sequence[Reading], model: Model, most_tokens: int
) -> ItemAnswers:
    """`name` is empty if the item is a file, which is then all that was read."""
    sources, size = [reading.as_source() for reading in readings], size_in_tokens(readings)
    safe = [ItemField(name=inert(field.name), question=inert(field.question)) for field in fields]
    facts = {"item": inert(name), "is_named": bool(name), "fields": safe}
    shown: list[Excerpt] = []

    def prompt(room: int) -> Prompt:
        room = min(most_tokens, room - render("read_item", passages="", **facts).tokens)
        room = text_tokens(None if name else size, len(fields), room)
        wanted = [e for one in readings for e in one.excerpts] if size <= room else _best_first(name, fields, readings)
        shown[:] = fitting(wanted, sources, room) or wanted[:1]
        return render("read_item", passages=pack(shown, sources, room), **facts)

    reply = model.ask_for(ValuesReply, prompt)
    given = {one.name.strip().casefold(): one for one in reversed(reply.values)}
    if len(fields) == len(reply.values) == 1:  # whatever it is called
        given = {safe[0].name.casefold(): reply.values[0]}
    cells = [_cell(given.get(field.name.casefold()), shown) for field in safe]
    in_part = _with_coverage(sources, shown) or any(reading.page.unread for reading in readings)
    known_as = shorten(reply.known_as, 200) if name and terms(reply.known_as) else ""
    is_written = any(as_whole_words(known_as).search(reading.page.text) for reading in readings)
    return ItemAnswers(cells=cells, sources=sources, in_part=in_part, known_as=known_as if is_written else "")


def answers_by_rule(name: str, fields: Sequence[ItemField], readings: Sequence[Reading]) -> ItemAnswers:
    cells = []
    for field in fields:
        ranking = rank(f"{name} {field.question}", readings)
        if best := leads(ranking, readings) or passages_of(ranking.excerpts[:1]):
            cells.append(Cell(state="nearest", value=best[0].text, citation=quotation(best[0]).passages[0]))
        else:
            cells.append(Cell(state="not_stated", reason="No passage has a word of the question."))
    return ItemAnswers(cells=cells, sources=[reading.as_source() for reading in readings])


def _best_first(name: str, fields: Sequence[ItemField], readings: Sequence[Reading]) -> list[Excerpt]:
    """Each source's opening, which says what it is; the best for each field in turn; and then the rest."""
    rankings = [rank(f"{name} {field.question}", readings).excerpts for field in fields]
    openings = [excerpt for reading in readings for excerpt in reading.excerpts[:1]]
    rest = zip_longest(*(reading.excerpts for reading in readings))
    turns = chain(openings, *zip_longest(*rankings), *rest)
    return list({excerpt.key: excerpt for excerpt in turns if excerpt}.values())


def _cell(given: FieldValue | None, shown: Sequence[Excerpt]) -> Cell:
    if not given:
        return Cell(state="not_reached", reason="The model's reply left it out.")
    if not given.value:
        return Cell(state="not_stated")
    if not (cited := citation_for(given.value, given.quote or "", shown)):
        return Cell(state="unconfirmed")
    return Cell(state="found", value=shorten(given.value, _LONGEST_VALUE), citation=cited)


def _with_coverage(sources: Sequence[Source], shown: Sequence[Excerpt]) -> bool:
    """Note how much of each was shown. True if some was not."""
    coverage = coverage_of(sources, shown)
    for source in sources:
        source.coverage = coverage[source.id].share
    return not all(one.is_whole for one in coverage.values())
