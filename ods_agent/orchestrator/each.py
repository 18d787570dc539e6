"""Asking the same fields of every item, as far as the limits allow. The table becomes a source, and can be queried."""

import threading
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate

from ods_agent.citations.cells import call_tokens
from ods_agent.clients.model import stops_the_run
from ods_agent.core.errors import OdsError
from ods_agent.core.items import Cell, ItemRow, ItemTable
from ods_agent.core.records import Envelope, Hits, ItemAnswers, Source, TextInfo
from ods_agent.core.threads import side_by_side
from ods_agent.decision.decider import Each
from ods_agent.decision.research.each import extended, is_same_thing, searches_for
from ods_agent.language import say
from ods_agent.orchestrator.limits import limit_reached, tokens_left, tokens_to_finish
from ods_agent.orchestrator.querying import add_table
from ods_agent.orchestrator.research import Section
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.steering import may_spend
from ods_agent.report.attached import table_page
from ods_agent.skills.builtin.ask_item import most_tokens

_AT_A_TIME = 64  # items between two looks at the limits
_MOST_KEPT_BACK = 0.45  # of the tokens left, for the report


def ask_each(run: Run, section: Section, each: Each) -> None:
    research = run.research
    texts = _files(run) if each.items is None else {}
    table = extended(list(research.item_tables.values()), each, list(texts))
    research.item_tables[table.name] = table
    for row in table.rows:
        row.digest = text.digest if (text := texts.get(row.item)) else ""
    _take_over(run, table)
    _Round(run, section, table, {name: text.tokens for name, text in texts.items() if text}).fill()
    if table.of == "names":
        table.rows = _one_for_each_thing(table.rows)
    add_table(run, section, table_page(table, run.plan.language))


def _files(run: Run) -> dict[str, TextInfo | None]:
    """And the given addresses, of which nothing is known yet."""
    texts: dict[str, TextInfo | None] = {}
    if run.options.local_sources:
        listed = Hits(**run.call("list_files", with_texts=True).unwrap())
        texts |= zip((hit.url for hit in listed.hits), listed.texts, strict=True)
    return texts | dict.fromkeys(run.plan.addresses)


def _take_over(run: Run, table: ItemTable) -> None:
    """What the run before has paid for: the same question, about the same name or an unchanged file."""
    for earlier in (earlier for earlier in run.background.tables if earlier.of == table.of):
        rows = {(row.item, row.digest): row for row in earlier.rows if row.digest or table.of == "names"}
        for row in (row for row in table.rows if (row.item, row.digest) in rows):
            was = rows[row.item, row.digest]
            cells = {field.question: cell for field, cell in zip(earlier.fields, was.cells, strict=True)}
            for at in _unreached(row):
                if (cell := cells.get(table.fields[at].question)) and cell.state in ("found", "not_stated"):
                    row.cells[at], row.in_part = _numbered(run, cell, run.background.sources), was.in_part


def _numbered(run: Run, cell: Cell, sources: Sequence[Source]) -> Cell:
    """A copy that cites by the numbers of the run's tables, where the cell cites by those of `sources`."""
    cell = cell.model_copy(deep=True)
    if cell.citation:
        cell.citation.source = _number_of(run, sources[cell.citation.source - 1])
    return cell


def _number_of(run: Run, source: Source) -> int:
    known = run.research.item_sources
    return known.setdefault(source.url, source.model_copy(update={"id": len(known) + 1})).id


class _Round:
    """One pass over a table's unreached cells."""

    def __init__(self, run: Run, section: Section, table: ItemTable, sizes: Mapping[str, int]) -> None:
        self._run, self._table, self._progress = run, table, run.progress(section)
        self._label = f"{table.name} {section.title}".strip()
        self._waiting = [row for row in table.rows if _unreached(row)]
        room = most_tokens(run.context)
        self._costs = [call_tokens(sizes.get(row.item), len(_unreached(row)), room) for row in self._waiting]
        self._to_finish = tokens_to_finish(run, len(table.rows) * (len(table.fields) + 1))
        self._done, self._lock = 0, threading.Lock()

    def fill(self) -> None:
        run, start = self._run, 0
        run.journal.note("estimate", items=len(self._waiting), tokens=sum(self._costs))
        kept_back = self._offer_more_room()
        while start < len(self._waiting) and not limit_reached(run):
            room = tokens_left(run, f"{self._label} from {start}") - kept_back
            if self._costs[start] > room:
                return self._stop()
            # Only half at a time, since a model that thinks may take twice the estimate.
            rows = self._waiting[start : start + max(1, min(_AT_A_TIME, self._affordable(start, room // 2)))]
            replies = side_by_side(self._ask, rows)
            for row, reply in zip(rows, replies, strict=True):
                self._take_in(row, reply)
            if len(rows) == _AT_A_TIME and not any(reply.success for reply in replies):
                return None  # the rest would fail alike
            start += len(rows)
        return None

    def _affordable(self, start: int, tokens: int) -> int:
        return sum(total <= tokens for total in accumulate(self._costs[start:]))

    def _offer_more_room(self) -> int:
        """If the limits leave too little. Gives the tokens that are kept back for the report."""
        run, left = self._run, tokens_left(self._run, self._label)
        kept_back = min(self._to_finish, int(left * _MOST_KEPT_BACK))
        if (affordable := self._affordable(0, left - kept_back)) < len(self._waiting):
            limits = self._limits_for_all("before")
            facts = len(self._waiting), sum(self._costs), next(reversed(limits)).replace("_", "-"), affordable
            if may_spend(run, say(run.plan.language, "each_ask", *facts)):
                run.journal.raised |= limits
                return self._to_finish
        return kept_back

    def _limits_for_all(self, when: str) -> dict[str, float]:
        """Generous, since a run with a higher limit also shows the model more."""
        needed = partial(self._run.context.model.limits_for, 2 * sum(self._costs) + self._to_finish)
        label = self._run.research.label()
        return self._run.observe("limits_needed", dict[str, int | float], needed, **label, table=self._label, when=when)

    def _stop(self) -> None:
        run, limits = self._run, self._limits_for_all("after")
        run.research.limit = next(reversed(limits))
        run.research.flags_needed = [
            word for name, amount in limits.items() for word in (f"--{name.replace('_', '-')}", str(amount))
        ]

    def _ask(self, row: ItemRow) -> Envelope:
        fields = [self._table.fields[at] for at in _unreached(row)]
        where = {"is_file": True} if self._table.of == "files" else searches_for(row.item, fields, self._progress)
        reply = self._run.call("ask_item", item=row.item, fields=fields, **where)
        with self._lock:
            self._done += 1
            self._run.journal.show("progress", done=self._done, total=len(self._waiting), what="items")
        return reply

    def _take_in(self, row: ItemRow, reply: Envelope) -> None:
        if reply.error:
            if stops_the_run(OdsError(reply.error, reply.message)):
                reply.unwrap()
            self._run.journal.warn(f"An item was not reached. {reply.message}")
            return
        answers = ItemAnswers(**reply.data)
        for source in answers.sources:
            _number_of(self._run, source)
        for at, cell in zip(_unreached(row), answers.cells, strict=True):
            row.cells[at] = _numbered(self._run, cell, answers.sources)
        row.in_part = row.in_part or answers.in_part
        if answers.known_as and answers.known_as != row.item and any(cell.value for cell in answers.cells):
            row.other_names = list(dict.fromkeys([*row.other_names, answers.known_as]))


def _unreached(row: ItemRow) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if cell.state == "not_reached"]


def _one_for_each_thing(rows: Sequence[ItemRow]) -> list[ItemRow]:
    kept: list[ItemRow] = []
    for row in rows:
        if not (first := next((first for first in kept if is_same_thing(first, row)), None)):
            kept.append(row)
            continue
        names = dict.fromkeys([*first.other_names, row.item, *row.other_names])
        first.other_names = [name for name in names if name != first.item]
        first.cells = [
            ours if ours.value or not theirs.value else theirs
            for ours, theirs in zip(first.cells, row.cells, strict=True)
        ]
    return kept
