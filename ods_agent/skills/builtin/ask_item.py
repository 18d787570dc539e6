"""One row of a table: the same questions that every item gets, put to what this item's own sources say."""

from dataclasses import replace
from datetime import date
from itertools import zip_longest
from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.errors import OUTAGES, ErrorKind, OdsError
from ods_agent.core.items import Cell, ItemField
from ods_agent.core.records import Envelope, Hit, Hits, ItemAnswers, Page
from ods_agent.core.threads import side_by_side
from ods_agent.evidence.bot_checks import snippet_page
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.scope import Scope
from ods_agent.evidence.works import call_to_read
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill

NO_HITS = "The search found nothing."
_SPARE_HITS = 2  # are read, besides one for each search


class ItemInput(BaseModel):
    item: str = Field(pattern=r"\S", description="A file within the given sources, or a name")
    fields: list[ItemField] = Field(min_length=1, description="Each with a name and a question")
    is_file: bool = Field(False, description="The item is a file or an address, and is read itself")
    addresses: list[str] = Field([], description="Of pages to read about it")
    web_queries: list[str] = Field([], description="To search the web for")
    file_queries: list[str] = Field([], description="To search the given files for")


class AskItem(Skill):
    name = "ask_item"
    description = "Answer some fields about one file or named thing, each with a quotation from its own sources."
    input_model = ItemInput
    routable = False

    def run(self, args: ItemInput, context: Context) -> ItemAnswers:
        from ods_agent.citations.cells import answers_by_model, answers_by_rule

        # A very large page is narrowed to these.
        context = replace(context, wiring=replace(context.wiring, queries=[field.question for field in args.fields]))
        scope = Scope(context.settings.research, date.today())
        hits = [Hit(url=url) for url in ([args.item] if args.is_file else args.addresses)]
        hits += [hit for hit in _found(args, context, scope) if hit.url not in args.addresses]
        replies = side_by_side(
            lambda hit: context.run_skill(*call_to_read(hit, whole=hit is hits[0] and bool(hit.full_text))), hits
        )
        if replies and all(reply.error in OUTAGES for reply in replies):
            raise _passing(replies[0])
        pages = [
            Page(**reply.data) if reply.success else snippet_page(hit) for hit, reply in zip(hits, replies, strict=True)
        ]
        pages = [page for page in pages if args.is_file or not scope.objection(page.url, page.published)]
        readings = [Reading(at, page) for at, page in enumerate((page for page in pages if page.text.strip()), 1)]
        name = "" if args.is_file else args.item
        if not any(reading.excerpts for reading in readings):
            reason = "It holds no text." if replies else NO_HITS
            answers = ItemAnswers(cells=[Cell(state="unreadable", reason=reason) for _ in args.fields])
        elif context.has_model:
            model = context.model.for_job("plan").for_thread()
            answers = answers_by_model(name, args.fields, readings, model, most_tokens(context))
        else:
            answers = answers_by_rule(name, args.fields, readings)
        if replies and not any(reply.success for reply in replies):
            _mark_unreadable(answers, replies[0])
        return answers

    def describe(self, data: dict[str, Any]) -> str:
        return "; ".join(cell["value"] or cell["state"].replace("_", " ") for cell in data["cells"])


def most_tokens(context: Context) -> int:
    """Of one item that is read whole."""
    options, room = context.settings.research, context.model.room
    return min(options.source_tokens or room, options.max_tokens // 2, room)


def _found(args: ItemInput, context: Context, scope: Scope) -> list[Hit]:
    """The best hits of its searches. If they all failed, nothing is known about it."""
    options = context.settings.research
    filters = {"since": scope.since, "sites": options.sites, "exclude_sites": options.exclude_sites}
    searches: list[tuple[str, dict[str, Any]]] = [("search_files", {"query": query}) for query in args.file_queries]
    searches += [("search", {"query": query[:400], **filters}) for query in args.web_queries]
    replies = side_by_side(lambda search: context.run_skill(*search), searches)
    if replies and not any(reply.success for reply in replies):
        raise _passing(replies[0])
    rankings = [Hits(**reply.data).hits for reply in replies if reply.success]
    hits = {hit.url: hit for turn in zip_longest(*rankings) for hit in turn if hit}
    return [hit for hit in hits.values() if not scope.objection(hit.url, hit.published)][: len(searches) + _SPARE_HITS]


def _mark_unreadable(answers: ItemAnswers, failure: Envelope) -> None:
    """That a snippet does not say proves nothing."""
    for cell in answers.cells:
        if cell.state in ("not_stated", "unreadable"):
            cell.state, cell.reason = "unreadable", failure.message


def _passing(failure: Envelope) -> OdsError:
    """A host that cannot be reached costs this item alone, unlike a model that cannot."""
    assert failure.error
    return OdsError(ErrorKind.UNAVAILABLE if failure.error in OUTAGES else failure.error, failure.message)
