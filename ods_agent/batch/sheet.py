"""Writing the results: the input's columns, then ours, as CSV, TSV or JSON Lines."""

import csv
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from ods_agent.batch.ledger import Ledger
from ods_agent.core.errors import ErrorKind, OdsError

COLUMNS = ("answer", "status", "sources", "cost_usd", "run_id", "error")
_DELIMITERS = {".csv": ",", ".tsv": "\t", ".jsonl": None, ".ndjson": None}
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?")


def check_target(path: Path, source: Path) -> None:
    if path.exists() and source.exists() and path.samefile(source):
        raise OdsError(ErrorKind.INVALID_INPUT, f"{path} is the input. Give -o another path.")
    if path.suffix.lower() not in _DELIMITERS or (path.exists() and not path.is_file()):
        raise OdsError(ErrorKind.INVALID_INPUT, f"Cannot write {path}. Give -o a file that ends in .csv or .jsonl.")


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
        target, delimiter = self.path.resolve(), _DELIMITERS[self.path.suffix.lower()]
        draft = target.with_name(f".{target.name}.tmp")
        try:
            # Excel takes a file for UTF-8 only if it starts with the mark.
            with draft.open("w", encoding="utf-8-sig" if delimiter else "utf-8", errors="replace", newline="") as file:
                self._fill(file, delimiter)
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

    def _fill(self, file: TextIO, delimiter: str | None) -> None:
        names = _carried(self._ledger.columns)
        if not delimiter:
            file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in self._records(names))
            return
        header, writer = [*names.values(), *COLUMNS], csv.writer(file, delimiter=delimiter)
        writer.writerow(map(_cell, header))
        for record in self._records(names):
            cost = record["cost_usd"]
            record |= {"sources": "\n".join(record["sources"]), "cost_usd": cost and f"{cost:.6f}"}
            writer.writerow(_cell(record.get(name)) for name in header)

    def _records(self, names: dict[str, str]) -> Iterator[dict[str, Any]]:
        for cells, outcome in self._ledger.results():
            yield {names[name]: cell for name, cell in cells.items()} | {
                name: getattr(outcome, name) for name in COLUMNS
            }


def _carried(columns: Iterable[str]) -> dict[str, str]:
    """What each of the input's columns is called in the output, where ours keep their names."""
    names = {name: name for name in columns}
    for name in names:
        if name.strip().lower() in COLUMNS:
            free = name
            while free in names.values():
                free = f"input_{free}"
            names[name] = free
    return names


def _cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
