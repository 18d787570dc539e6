"""Writing the results as CSV, TSV, JSON Lines or XLSX, and never over a file that is not this batch's."""

import csv
from pathlib import Path
from typing import Any, TextIO

from ods_agent.batch import exact_json
from ods_agent.batch.ledger import Ledger
from ods_agent.batch.lines import added_columns, columns_of, lines_of
from ods_agent.batch.shown import Shown, in_full
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import replacing
from ods_agent.report.sheets.plain_text import never_a_formula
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
            # Excel takes a file for UTF-8 only if it starts with the mark.
            with draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
                self._fill_table(file, delimiter)
        else:
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                for line in lines_of(self._ledger):
                    values = {name: in_full(cell) for name, cell in line.values.items()}
                    file.write(exact_json.dumps(values) + "\n")

    def _workbook(self) -> bytes:
        from ods_agent.batch.workbook_copy import with_answers
        from ods_agent.batch.workbook_out import new_workbook

        ledger = self._ledger
        lines = lines_of(ledger, in_a_table=True)
        if not ledger.origin:
            return new_workbook(columns_of(ledger), lines)
        added, taken = added_columns(ledger), {name.strip().lower() for name in ledger.columns}
        header = [f"ods_{name}" if name in taken else name for name in added]  # formulas may go by the user's names
        return with_answers(ledger.origin, added, header, zip(ledger.origin_rows, lines, strict=True))

    def _fill_table(self, file: TextIO, delimiter: str) -> None:
        header, writer = columns_of(self._ledger), csv.writer(file, delimiter=delimiter)
        writer.writerow(map(_cell, header))
        for line in lines_of(self._ledger, in_a_table=True):
            if not self._ledger.fields and (cost := line.values["cost_usd"]):
                line.values["cost_usd"] = f"{cost:.6f}"
            writer.writerow(_cell(line.values.get(name)) for name in header)


def _cell(value: Any) -> str:
    if isinstance(value, Shown):
        value = str(value) if isinstance(value.value, bool) else in_full(value)
    text = value if isinstance(value, str) else "" if value is None else exact_json.dumps(value)
    return never_a_formula(text)
