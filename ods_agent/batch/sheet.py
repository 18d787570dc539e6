"""The results as CSV, TSV, JSON Lines or XLSX: the input's columns, then ours. No other file is ever replaced."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from ods_agent.batch import exact_json
from ods_agent.batch.fields import PLACE, SUFFIXES
from ods_agent.batch.jobs import JobResult, Value
from ods_agent.batch.ledger import Ledger
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import replacing
from ods_agent.report.grid import FIELD_COLUMNS, Grid, GridRow, Shown, number_in, write_csv
from ods_agent.sources.local.overwriting import Reads, check_writable
from ods_agent.sources.local.own_reports import digest_of

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None, ".xlsx": None}
_PADDED = re.compile(r'0[0\\ "-]*0')  # the format of a postcode or an account number
_COLUMNS = {"answer": 70, "status": 12, "sources": 40, "cost_usd": 10, "run_id": 22, "error": 40}  # and their widths
_OWN_WIDTH = 22


@dataclass
class _Line:
    values: dict[str, Any]
    links: dict[str, str] = field(default_factory=dict)
    doubtful: list[str] = field(default_factory=list)


def check_target(path: Path, reads: Reads) -> Path:
    """All that can be said before the ledger is open. Gives the ledger's path."""
    check_writable(path, reads, lambda _: None)
    if path.suffix.lower() not in _DELIMITERS or (path.exists() and not path.is_file()):
        message = f"Cannot write {path}. Give -o a file that ends in .csv, .xlsx or .jsonl."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    ledger = path.resolve().with_name(f"{path.resolve().name}.ledger")
    # One that exists is not touched, since that would free a lock on it. SQLite refuses a file of another kind.
    if not ledger.exists():
        check_writable(ledger, reads, lambda _: None)
    return ledger


class Sheet:
    """It is only ever a view of the ledger, written whole, so a kill cannot leave half a row."""

    def __init__(self, path: Path, ledger: Ledger, reads: Reads) -> None:
        self.path, self._ledger, self._reads = path, ledger, reads

    def check_ours(self) -> None:
        check_writable(self.path, self._reads, self._objection)

    def write(self) -> None:
        target = self.path.resolve()
        try:
            with replacing(target, private=False) as draft:
                self._fill(draft)
                self.check_ours()
                # The old one stays ours too, in case of a kill before it is replaced.
                self._ledger.remember("written", [digest_of(path) for path in (target, draft) if path.exists()])
        except OSError as error:
            message = f"Cannot write {self.path}: {error.strerror}. Close it or free some space, and run this again."
            raise OdsError(ErrorKind.UNAVAILABLE, message) from None

    def _objection(self, file: Path) -> str | None:
        if digest_of(file) in self._written():
            return None
        why = "was changed since this batch wrote it" if self._written() else "is not from this batch"
        return f"{why}. If you move it away and run the same command again, no finished work is lost"

    def _written(self) -> list[str]:
        return self._ledger.recall("written") or []

    def _fill(self, draft: Path) -> None:
        suffix = self.path.suffix.lower()
        if suffix == ".xlsx":
            draft.write_bytes(self._workbook())
        elif delimiter := _DELIMITERS[suffix]:
            with draft.open("wb") as table:
                write_csv(table, self._texts(), delimiter)
        else:
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                for line in _lines_of(self._ledger):
                    values = {name: _in_full(cell) for name, cell in line.values.items()}
                    file.write(exact_json.dumps(values) + "\n")

    def _workbook(self) -> bytes:
        from ods_agent.batch.workbook_copy import with_answers
        from ods_agent.report.workbook import workbook_of

        ledger = self._ledger
        widths = _added_columns(ledger) if ledger.origin else _columns_of(ledger)
        rows = (_row(line, list(widths), ledger.fields) for line in _lines_of(ledger, in_a_table=True))
        if not ledger.origin:
            return workbook_of([Grid("Results", list(widths.items()), rows)])
        taken = {name.strip().lower() for name in ledger.columns}  # formulas may go by the user's names
        columns = [(f"ods_{name}" if name in taken else name, width) for name, width in widths.items()]
        return with_answers(ledger.origin, columns, zip(ledger.origin_rows, rows, strict=True))

    def _texts(self) -> Iterator[list[str]]:
        yield (header := list(_columns_of(self._ledger)))
        for line in _lines_of(self._ledger, in_a_table=True):
            if not self._ledger.fields and (cost := line.values["cost_usd"]):
                line.values["cost_usd"] = f"{cost:.6f}"
            yield [_text(line.values.get(name)) for name in header]


def _text(value: Any) -> str:
    if isinstance(value, Shown):
        value = str(value) if isinstance(value.value, bool) else _in_full(value)
    return value if isinstance(value, str) else "" if value is None else exact_json.dumps(value)


def _row(line: _Line, names: list[str], fields: list[str]) -> GridRow:
    values = [number_in(line.values[name]) if name in fields else _value(line.values.get(name)) for name in names]
    links = {names.index(name): address for name, address in line.links.items()}
    return GridRow(values, links, list(map(names.index, line.doubtful)))


def _value(value: Any) -> Any:
    if isinstance(value, exact_json.JsonNumber):
        return number_in(value.text)
    is_plain = math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int | None)
    return value if is_plain else exact_json.dumps(value)


def _in_full(cell: Any) -> Any:
    """For a file that has no formats: a number with all its digits and leading zeros, and a date as in ISO 8601."""
    if not isinstance(cell, Shown):
        return cell
    from openpyxl.styles.numbers import is_date_format, is_timedelta_format

    value, code = cell.value, cell.number_format
    if isinstance(value, str | bool):
        return value
    if is_date_format(code):
        return _moment(value, code, is_span=is_timedelta_format(code))
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return str(cell) if isinstance(value, int) and _PADDED.fullmatch(code) else value


def _moment(serial: float, code: str, *, is_span: bool) -> str | float:
    from openpyxl.utils.datetime import from_excel

    try:
        moment = from_excel(abs(serial), timedelta=is_span)
    except (OverflowError, ValueError):
        return serial
    if isinstance(moment, timedelta):
        hours, rest = divmod(moment, timedelta(hours=1))
        return f"{'-' * (serial < 0)}{hours}{str(rest)[1:]}"
    if serial < 0:
        return serial
    return str(
        moment.date() if isinstance(moment, datetime) and moment.time() == time() and "h" not in code else moment
    )


def _columns_of(ledger: Ledger) -> dict[str, int]:
    """In order, each with a width that suits it."""
    return dict.fromkeys(_carried(ledger).values(), _OWN_WIDTH) | _added_columns(ledger)


def _added_columns(ledger: Ledger) -> dict[str, int]:
    ends = [*SUFFIXES, PLACE] if ledger.of_files else SUFFIXES
    return {name + end: FIELD_COLUMNS[end] for name in ledger.fields for end in ends} or _COLUMNS


def _lines_of(ledger: Ledger, *, in_a_table: bool = False) -> Iterator[_Line]:
    names = _carried(ledger)
    if ledger.fields:
        for cells, outcomes in ledger.entries():
            line = _Line(cells)
            for name, outcome in zip(ledger.fields, outcomes, strict=True):
                _add_field(line, name, outcome)
                if ledger.of_files:  # its folder may have moved, or be known to a worker by another path
                    line.values[name + PLACE] = outcome.value.place if outcome.value else ""
                    line.values[f"{name}_source"] = line.values[f"{name}_source"] and cells["file"]
            yield line
    else:
        for cells, (outcome,) in ledger.entries():
            line = _Line({names[name]: cell for name, cell in cells.items()})
            _add_answer(line, outcome, in_a_table)
            yield line


def _add_answer(line: _Line, outcome: JobResult, in_a_table: bool) -> None:
    line.values |= {name: getattr(outcome, name) for name in _COLUMNS}
    if in_a_table:
        line.values["sources"] = "\n".join(outcome.sources)
    if outcome.sources:
        line.links["sources"] = outcome.sources[0]  # a cell has room for one link
    if outcome.answer and outcome.progress != "answered":
        line.doubtful += ["answer", "status"]


def _add_field(line: _Line, name: str, outcome: JobResult) -> None:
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
