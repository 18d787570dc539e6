"""Asking the same fields of every item, as far as the limits allow. The table becomes a source, and can be queried."""

import threading
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate

from ods_agent.citations.cells import call_tokens
from ods_agent.clients.model import stops_the_run
from ods_agent.core.errors import OdsError
from ods_agent.core.items import ItemRow, ItemTable
from ods_agent.core.records import Envelope, Hits, ItemAnswers
from ods_agent.core.threads import side_by_side
from ods_agent.decision.decider import Each
from ods_agent.decision.research.each import extended, is_same_thing, searches_for
from ods_agent.language import say
from ods_agent.orchestrator.limits import limit_reached, tokens_left, tokens_to_finish
from ods_agent.orchestrator.querying import add_table
from ods_agent.orchestrator.research import Section
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.steering import may_spend
from ods_agent.report.item_source import table_page
from ods_agent.skills.builtin.ask_item import most_tokens

_AT_A_TIME = 64  # items between two looks at the limits
_MOST_KEPT_BACK = 0.45  # of the tokens left, for the report


def ask_each(run: Run, section: Section, each: Each) -> None:
    research = run.research
    sizes = _files(run) if each.items is None else {}
    table = extended(list(research.item_tables.values()), each, list(sizes))
    research.item_tables[table.name] = table
    _Round(run, section, table, sizes).fill()
    if table.of == "names":
        table.rows = _one_for_each_thing(table.rows)
    add_table(run, section, table_page(table, run.plan.language))


def _files(run: Run) -> dict[str, int | None]:
    """With their sizes in tokens, where those are known."""
    sizes: dict[str, int | None] = {}
    if run.options.local_sources:
        listed = Hits(**run.call("list_files", with_tokens=True).unwrap())
        sizes |= zip((hit.url for hit in listed.hits), listed.tokens, strict=True)
    return sizes | dict.fromkeys(run.plan.addresses)


class _Round:
    """One pass over a table's unreached cells."""

    def __init__(self, run: Run, section: Section, table: ItemTable, sizes: Mapping[str, int | None]) -> None:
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
                return self._stop_at(start)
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

    def _stop_at(self, start: int) -> None:
        run, limits = self._run, self._limits_for_all("after")
        run.research.limit = next(reversed(limits))
        flags = " ".join(f"--{name.replace('_', '-')} {amount}" for name, amount in limits.items())
        run.outcome.notes.append(say(run.plan.language, "each_go_on", len(self._waiting) - start, flags))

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
        answers, known = ItemAnswers(**reply.data), self._run.research.item_sources
        for at, cell in zip(_unreached(row), answers.cells, strict=True):
            row.cells[at] = cell
        numbers = {}
        for source in answers.sources:
            numbers[source.id] = known.setdefault(source.url, source.model_copy(update={"id": len(known) + 1})).id
        for cell in answers.cells:
            if cell.citation:
                cell.citation.source = numbers[cell.citation.source]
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
