"""Writing the results as CSV, TSV, JSON Lines or XLSX, and never over a file that is not this batch's."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ods_agent.batch import exact_json
from ods_agent.batch.ledger import Ledger
from ods_agent.batch.lines import OutputLine, added_columns, columns_of, lines_of
from ods_agent.batch.shown import Shown, in_full
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import replacing
from ods_agent.report.grid import Formatted, Grid, GridRow, number_in, write_csv
from ods_agent.sources.local.overwriting import Reads, check_writable
from ods_agent.sources.local.own_reports import digest_of

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None, ".xlsx": None}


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
                    values = {name: in_full(cell) for name, cell in line.values.items()}
                    file.write(exact_json.dumps(values) + "\n")

    def _workbook(self) -> bytes:
        from ods_agent.batch.workbook_copy import with_answers
        from ods_agent.report.workbook import workbook_of

        ledger = self._ledger
        lines = lines_of(ledger, in_a_table=True)
        if not ledger.origin:
            widths = columns_of(ledger)
            return workbook_of([Grid("Results", list(widths.items()), (_row(line, list(widths)) for line in lines))])
        added, taken = added_columns(ledger), {name.strip().lower() for name in ledger.columns}
        header = [f"ods_{name}" if name in taken else name for name in added]  # formulas may go by the user's names
        return with_answers(ledger.origin, added, header, zip(ledger.origin_rows, lines, strict=True))

    def _texts(self) -> Iterator[list[str]]:
        yield (header := list(columns_of(self._ledger)))
        for line in lines_of(self._ledger, in_a_table=True):
            if not self._ledger.fields and (cost := line.values["cost_usd"]):
                line.values["cost_usd"] = f"{cost:.6f}"
            yield [_text(line.values.get(name)) for name in header]


def _text(value: Any) -> str:
    if isinstance(value, Shown):
        value = str(value) if isinstance(value.value, bool) else in_full(value)
    return value if isinstance(value, str) else "" if value is None else exact_json.dumps(value)


def _row(line: OutputLine, names: list[str]) -> GridRow:
    links = {names.index(name): address for name, address in line.links.items()}
    return GridRow([_value(line.values.get(name)) for name in names], links, list(map(names.index, line.doubtful)))


def _value(value: Any) -> Any:
    if isinstance(value, Shown):
        return Formatted(value.value, value.number_format)
    if isinstance(value, exact_json.JsonNumber):
        return number_in(value.text)
    is_plain = math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int | None)
    return value if is_plain else exact_json.dumps(value)
