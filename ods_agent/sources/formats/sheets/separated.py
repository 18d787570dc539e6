"""CSV, with whichever separator it was saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, dropwhile, islice
from operator import itemgetter
from typing import NamedTuple

from ods_agent.sources.formats.sheets.grid import MOST_CELLS, Grid, check_size

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'(?i)"?sep=(.)"?[,;\t]*(?=[\r\n])')
_PIECE = re.compile(r"(?s).{1,50000}[^\n]*\n?")  # of whole lines; StringIO takes four bytes a character
_HEAD = 50
_SAMPLE = 20_000
_COLUMN_NAME = re.compile(r"[^\W\d_][^:=，。]{0,40}(?<![.!?])")


class CsvRecord(NamedTuple):
    row: int  # as a spreadsheet counts
    line: int  # on which it starts
    cells: list[str]


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def heads(text: str) -> dict[str, list[CsvRecord]]:
    """The first rows, as each separator that it may have would cut them."""
    declared = _DECLARED.match(text)
    found: dict[str, list[CsvRecord]] = {separator: [] for separator in (declared[1] if declared else _SEPARATORS)}
    for separator, head in found.items():
        with suppress(ValueError):  # the right separator meets it again, and reports it
            head.extend(islice(records(text, separator, strict=False), _HEAD))
    return found


def usual_width(head: Sequence[CsvRecord]) -> tuple[int, int]:
    """The commonest number of cells in the rows that have several, and how many rows have that number."""
    widths = Counter(len(record.cells) for record in head if filled(record.cells) > 1)
    return max(widths.items(), key=lambda pair: pair[1], default=(1, 0))


def likeliest(found: dict[str, list[CsvRecord]]) -> str:
    """The separator that cuts most rows alike. A comma loses a tie, as numbers and sentences have them too."""

    def fit(separator: str) -> tuple[float, bool, int]:
        width, count = usual_width(found[separator])
        return count / (len(found[separator]) or 1), bool(count) and separator in ";\t", width

    return max(found, key=fit)


def is_table(text: str) -> bool:
    """Whether text without a name is CSV. Prose has a space after its commas, and a log has no row of names."""
    found = heads(text[:_SAMPLE])
    rows = [record.cells for record in found[likeliest(found)]]
    if len(text) > _SAMPLE:
        rows = rows[:-1]  # it may be cut short
    rows = list(dropwhile(lambda cells: filled(cells) < 2, rows))  # a title
    if len(rows) < 3 or any(len(cells) != len(rows[0]) for cells in rows):
        return False
    return all(_COLUMN_NAME.fullmatch(cell) for cell in rows[0])


def records(text: str, separator: str, *, strict: bool = True, padded: bool = False) -> Iterator[CsvRecord]:
    """The rows that are not empty. If `padded`, spaces after a separator are no part of a cell."""
    return map(CsvRecord._make, _records(text, separator, strict=strict, padded=padded))


def _records(text: str, separator: str, *, strict: bool, padded: bool) -> Iterator[tuple[int, int, list[str]]]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    declared = _DECLARED.match(text)
    pieces = _PIECE.finditer(text, declared.end() if declared else 0)
    lines = chain.from_iterable(io.StringIO(piece[0], newline="") for piece in pieces)
    reader, line = csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=padded), 1
    try:
        for row, cells in enumerate(reader, 0 if declared else 1):
            if "".join(cells).strip():
                yield row, line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f'a quote on line {line} does not end with its cell. Inside quotes, write " as "".') from None


def csv_grid(text: str) -> Grid:
    if text.startswith("```") and text.rstrip().endswith("\n```"):  # pasted from a chat
        text = "\n" + text.rstrip().removesuffix("```").partition("\n")[2]
    separator = likeliest(heads(text))
    with suppress(ValueError):
        return _grid(_records(text, separator, strict=True, padded=True), len(text))
    # A stray quote must not take the rows below it into its cell.
    rows = (next(csv.reader([line], delimiter=separator), []) for line in text.split("\n"))
    return _grid(((row, row, cells) for row, cells in enumerate(rows, 1) if "".join(cells).strip()), len(text))


def _grid(found: Iterable[tuple[int, int, list[str]]], characters: int) -> Grid:
    """The file's size bounds the cells that it holds, so the limit is on its rows, and on filling up short ones."""
    stripped = lru_cache(10_000)(str.strip)  # so that cells which repeat are one string
    rows = {row: [*map(stripped, cells)] for row, _, cells in islice(found, MOST_CELLS + 1)}
    check_size(len(rows))
    columns: list[int] = []
    reaching, lengths = list(rows.values()), set(map(len, rows.values()))
    for at in range(max(lengths, default=0)):
        if at in lengths:
            reaching = [cells for cells in reaching if len(cells) > at]
        if any(map(itemgetter(at), reaching)):
            columns.append(at)
    if len(rows) * len(columns) > characters:
        check_size(len(rows) * len(columns))
    if lengths != {len(columns)}:
        for cells in rows.values():
            cells[:] = [cells[at] if at < len(cells) else "" for at in columns]
    return Grid("", rows, columns)
