"""The results as CSV, TSV, JSON Lines or XLSX. No other file is ever replaced."""

import math
import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from ods_agent.batch import exact_json
from ods_agent.batch.ledger import Ledger
from ods_agent.batch.lines import OutputLine, added_columns, columns_of, lines_of
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import replacing
from ods_agent.report.grid import Grid, GridRow, Shown, number_in, write_csv
from ods_agent.sources.local.overwriting import Reads, check_writable
from ods_agent.sources.local.own_reports import digest_of

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None, ".xlsx": None}
_PADDED = re.compile(r'0[0\\ "-]*0')  # the format of a postcode or an account number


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
                for line in lines_of(self._ledger):
                    values = {name: _in_full(cell) for name, cell in line.values.items()}
                    file.write(exact_json.dumps(values) + "\n")

    def _workbook(self) -> bytes:
        from ods_agent.batch.workbook_copy import with_answers
        from ods_agent.report.workbook import workbook_of

        ledger = self._ledger
        widths = added_columns(ledger) if ledger.origin else columns_of(ledger)
        rows = (_row(line, list(widths), ledger.fields) for line in lines_of(ledger, in_a_table=True))
        if not ledger.origin:
            return workbook_of([Grid("Results", list(widths.items()), rows)])
        taken = {name.strip().lower() for name in ledger.columns}  # formulas may go by the user's names
        columns = [(f"ods_{name}" if name in taken else name, width) for name, width in widths.items()]
        return with_answers(ledger.origin, columns, zip(ledger.origin_rows, rows, strict=True))

    def _texts(self) -> Iterator[list[str]]:
        yield (header := list(columns_of(self._ledger)))
        for line in lines_of(self._ledger, in_a_table=True):
            if not self._ledger.fields and (cost := line.values["cost_usd"]):
                line.values["cost_usd"] = f"{cost:.6f}"
            yield [_text(line.values.get(name)) for name in header]


def _text(value: Any) -> str:
    if isinstance(value, Shown):
        value = str(value) if isinstance(value.value, bool) else _in_full(value)
    return value if isinstance(value, str) else "" if value is None else exact_json.dumps(value)


def _row(line: OutputLine, names: list[str], fields: list[str]) -> GridRow:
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
