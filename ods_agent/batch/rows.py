"""One row's fields, answered by the skill that `ods ask` uses for each item."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import Field

from ods_agent.agent import Agent, as_asked
from ods_agent.batch.jobs import Job, JobResult, RowTask, Value, cost_limit, failure, out_of_money
from ods_agent.batch.seen_files import files_seen
from ods_agent.clients.allowance import over_budget
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.items import Cell, ItemField
from ods_agent.core.records import ItemAnswers
from ods_agent.core.steps import Recorder
from ods_agent.core.text import ADDRESS, is_web_address
from ods_agent.core.threads import time_limit
from ods_agent.decision.planning.queries import first_queries
from ods_agent.report.attached import status_of
from ods_agent.skills.builtin.ask_item import NO_HITS
from ods_agent.sources.local.files import GivenFiles

_REASONS = {
    "not_stated": "The source does not say.",
    "nearest": "With no model, this is the best passage, and it may not answer the question.",
    "unconfirmed": "The model gave a value, but its quotation is not in the source.",
}
_IN_PART = "The parts that were read do not say."


class RowJob(Job):
    """In the process that holds the ledger. A row has no run to say what it had spent before a kill."""

    book: Callable[[float], None] = Field(exclude=True)


class _BookingRecorder(Recorder):
    def __init__(self, book: Callable[[float], None]) -> None:
        super().__init__()
        self._book = book

    def save_promises(self) -> None:
        if self.promised:
            self._book(self.counted()[1] + sum(cost for _, cost in self.promised))


def fill_row(agent: Agent, settings: Settings, job: Job, options: Mapping[str, Any]) -> JobResult:
    """Whatever goes wrong is an outcome too."""
    assert job.row
    recorder = _BookingRecorder(job.book) if isinstance(job, RowJob) else Recorder()
    limit, began = cost_limit(job, settings), time.time()
    try:
        context = agent.context_for_work(recorder, **{**options, "max_cost": limit})
        arguments = _arguments(job.row, context.settings)
    except OdsError as error:
        return failure(error.kind, error.message)
    with time_limit(context.settings.research.max_seconds):
        reply = context.run_skill("ask_item", arguments)
    if reply.error:
        outcome = failure(reply.error, reply.message)
        if reply.message == over_budget("max_cost").message and limit != settings.research.max_cost:
            outcome = out_of_money(outcome)
    else:
        answers = ItemAnswers(**reply.data)
        outcome = JobResult(status="answered", fields=[_outcome(cell, answers, job.row) for cell in answers.cells])
        if settings.research.local_sources and not job.row.file:
            outcome.files = files_seen([source.url for source in answers.sources], began, settings)
    outcome.cost_usd = recorder.usage().cost_usd
    return outcome


def _arguments(row: RowTask, settings: Settings) -> dict[str, Any]:
    """The user typed a table's cells, so they may be searched for on the web."""
    fields = [ItemField(name=field.name, question=as_asked(field.question, settings)) for field in row.fields]
    if row.file:
        _check_allowed(row.file, settings)
        return {"item": row.file, "fields": fields, "is_file": True}
    options, questions = settings.research, [field.question for field in fields]
    addresses = [*filter(is_web_address, options.sources), *ADDRESS.findall(" ".join(questions))]
    on_web = options.web or not (options.sources or addresses)
    queries = list(dict.fromkeys(query for question in questions for query in first_queries(question)))
    return {
        "item": as_asked(", ".join(row.about), settings) or questions[0],
        "fields": fields,
        "addresses": list(dict.fromkeys(addresses)),
        "web_queries": queries if on_web else [],
        "file_queries": queries if options.local_sources else [],
    }


def _check_allowed(path: str, settings: Settings) -> None:
    """A worker reads only what its own settings give it. Any other trouble with the file is that row's to tell."""
    try:
        if is_web_address(path):
            raise OdsError(ErrorKind.DENIED, "It is no file.")
        GivenFiles(settings).find(path)
    except OdsError as error:
        if error.kind is ErrorKind.DENIED:
            message = f"{path} is not among this machine's sources. Name its folder in ODS_RESEARCH__SOURCES there."
            raise OdsError(ErrorKind.DENIED, message) from None


def _outcome(cell: Cell, answers: ItemAnswers, row: RowTask) -> JobResult:
    status = status_of(cell, part_of_a_file=answers.in_part and bool(row.file))
    value = Value(text=cell.value, reason=cell.reason or _REASONS.get(cell.state, ""))
    if (cell.state, status) == ("not_stated", "partial"):
        value.reason = _IN_PART
    if cell.reason == NO_HITS:
        status = "no_evidence"
    if cited := cell.citation:
        value.source, value.quote, value.place = answers.sources[cited.source - 1].url, cited.quote, cited.place
    return JobResult(status=status, value=value)
