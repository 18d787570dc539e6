"""Writing the results as CSV, TSV, JSON Lines or XLSX, and never over a file that is not this batch's."""

import csv
import hashlib
import json
import re
from pathlib import Path
from typing import Any, TextIO

from ods_agent.batch.ledger import Ledger
from ods_agent.batch.lines import columns_of, lines_of
from ods_agent.core.errors import ErrorKind, OdsError

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None, ".xlsx": None}
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?")


def check_target(path: Path, source: Path) -> None:
    if path.exists() and source.exists() and path.samefile(source):
        raise OdsError(ErrorKind.INVALID_INPUT, f"{path} is the input. Give -o another path.")
    if path.suffix.lower() not in _DELIMITERS or (path.exists() and not path.is_file()):
        message = f"Cannot write {path}. Give -o a file that ends in .csv, .xlsx or .jsonl."
        raise OdsError(ErrorKind.INVALID_INPUT, message)


class Sheet:
    """It is only ever a view of the ledger, written whole, so a kill cannot leave half a row."""

    def __init__(self, path: Path, ledger: Ledger) -> None:
        self.path, self._ledger = path, ledger

    def check_ours(self) -> None:
        if self.path.exists() and self.path.stat().st_size and _digest(self.path) not in self._written():
            why = "was changed since this batch wrote it" if self._written() else "exists, and is not from this batch"
            message = f"{self.path} {why}. Move it away and run the same command again; no finished work is lost."
            raise OdsError(ErrorKind.INVALID_INPUT, message)

    def write(self) -> None:
        target = self.path.resolve()
        draft = target.with_name(f".{target.name}.tmp")
        try:
            self._fill(draft)
            self.check_ours()
            # The old one stays ours too, in case of a kill before it is replaced.
            self._ledger.remember("written", [_digest(path) for path in (target, draft) if path.exists()])
            draft.replace(target)
        except OSError as error:
            message = f"Cannot write {self.path}: {error.strerror}. Close it or free some space, and run this again."
            raise OdsError(ErrorKind.UNAVAILABLE, message) from None
        finally:
            draft.unlink(missing_ok=True)

    def _written(self) -> list[str]:
        return self._ledger.recall("written") or []

    def _fill(self, draft: Path) -> None:
        suffix = self.path.suffix.lower()
        if suffix == ".xlsx":
            from ods_agent.batch.workbook_out import write_workbook

            with draft.open("wb") as book:
                write_workbook(book, columns_of(self._ledger), lines_of(self._ledger, in_a_table=True))
        elif delimiter := _DELIMITERS[suffix]:
            # Excel takes a file for UTF-8 only if it starts with the mark.
            with draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
                self._fill_table(file, delimiter)
        else:
            with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
                lines = lines_of(self._ledger)
                file.writelines(json.dumps(line.values, ensure_ascii=False) + "\n" for line in lines)

    def _fill_table(self, file: TextIO, delimiter: str) -> None:
        header, writer = columns_of(self._ledger), csv.writer(file, delimiter=delimiter)
        writer.writerow(map(_cell, header))
        for line in lines_of(self._ledger, in_a_table=True):
            if not self._ledger.fields and (cost := line.values["cost_usd"]):
                line.values["cost_usd"] = f"{cost:.6f}"
            writer.writerow(_cell(line.values.get(name)) for name in header)


def _cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
