"""A batch's output as columns and lines, whatever its format: the input's columns, then ours."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ods_agent.batch.fields import PLACE, SUFFIXES
from ods_agent.batch.jobs import JobResult, Value
from ods_agent.batch.ledger import Ledger
from ods_agent.report.grid import FIELD_COLUMNS

_COLUMNS = {"answer": 70, "status": 12, "sources": 40, "cost_usd": 10, "run_id": 22, "error": 40}  # and their widths
_OWN_WIDTH = 22


@dataclass
class OutputLine:
    values: dict[str, Any]
    links: dict[str, str] = field(default_factory=dict)
    doubtful: list[str] = field(default_factory=list)


def columns_of(ledger: Ledger) -> dict[str, int]:
    """In order, each with a width that suits it."""
    return dict.fromkeys(_carried(ledger).values(), _OWN_WIDTH) | added_columns(ledger)


def added_columns(ledger: Ledger) -> dict[str, int]:
    ends = [*SUFFIXES, PLACE] if ledger.of_files else SUFFIXES
    return {name + end: FIELD_COLUMNS[end] for name in ledger.fields for end in ends} or _COLUMNS


def lines_of(ledger: Ledger, *, in_a_table: bool = False) -> Iterator[OutputLine]:
    names = _carried(ledger)
    if ledger.fields:
        for cells, outcomes in ledger.entries():
            line = OutputLine(cells)
            for name, outcome in zip(ledger.fields, outcomes, strict=True):
                _add_field(line, name, outcome)
                if ledger.of_files:  # its folder may have moved, or be known to a worker by another path
                    line.values[name + PLACE] = outcome.value.place if outcome.value else ""
                    line.values[f"{name}_source"] = line.values[f"{name}_source"] and cells["file"]
            yield line
    else:
        for cells, (outcome,) in ledger.entries():
            line = OutputLine({names[name]: cell for name, cell in cells.items()})
            _add_answer(line, outcome, in_a_table)
            yield line


def _add_answer(line: OutputLine, outcome: JobResult, in_a_table: bool) -> None:
    line.values |= {name: getattr(outcome, name) for name in _COLUMNS}
    if in_a_table:
        line.values["sources"] = "\n".join(outcome.sources)
    if outcome.sources:
        line.links["sources"] = outcome.sources[0]  # a cell has room for one link
    if outcome.answer and outcome.progress != "answered":
        line.doubtful += ["answer", "status"]


def _add_field(line: OutputLine, name: str, outcome: JobResult) -> None:
    value = outcome.value or Value()
    reason = " ".join(filter(None, [value.reason, outcome.error]))
    source, status = f"{name}_source", f"{name}_status"
    if value.text and reason:
        line.doubtful += [name, status]
        reason = f"Doubtful. {reason}"
    said = f"{outcome.status}: {reason}" if reason else outcome.status
    line.values |= {name: value.text, source: value.source, f"{name}_quote": value.quote, status: said}
    line.links[source] = value.source


def _carried(ledger: Ledger) -> dict[str, str]:
    """What each of the input's columns is called in the output, where ours keep their names."""
    names = {name: name for name in ledger.columns}
    for name in names:
        if name.strip().lower() in _COLUMNS and not ledger.fields:
            free = name
            while free in names.values():
                free = f"input_{free}"
            names[name] = free
    return names
