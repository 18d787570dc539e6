"""Choosing, among the tables of an input, the one that has the columns which the command names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import NamedTuple

from ods_agent.core.text import printable
from ods_agent.language import pattern
from ods_agent.sources.formats.sheets.grid import Extras, Grid, grid_of
from ods_agent.sources.formats.sheets.separated import CsvRecord, usual_width
from ods_agent.sources.formats.sheets.tables import tables_in

# Names for the question column, likeliest first. The last is too loose to trust in a row of one cell.
_NAMES = [pattern(f"<<{name}_column>>").pattern for name in ("question", "query", "loose_question")]
_HEAD = 50  # rows that are searched


class Header(NamedTuple):
    lines: list[int]
    names: list[str]


@dataclass(frozen=True)
class Wanted:
    column: str | None  # that of the questions
    named: Sequence[str] | None = None  # or else those that the fields name

    def places(self, names: Sequence[str]) -> list[int]:
        """Where the likeliest names for the question column stand."""
        column = self.column or ""
        is_name = bool(column) and not column.isdecimal()
        if is_name and column in names:
            return [at for at, name in enumerate(names) if name == column]
        for wanted in [re.escape(plain(column))] if is_name else _NAMES[: None if _width(names) > 1 else -1]:
            if found := [at for at, name in enumerate(names) if re.fullmatch(wanted, plain(name))]:
                return [at for at in found if not column.isdecimal() or str(at + 1) == column]
        return []

    def count(self, names: Sequence[str]) -> int:
        """How many of the wanted columns these names have."""
        if self.named is None:
            return int(bool(self.places(names)))
        return len(set(map(plain, self.named)).intersection(map(plain, names)))

    def rank(self, header: Header) -> tuple[int, bool, int, int]:
        """The best is the least. A single cell may be a title, so it comes last."""
        return -self.count(header.names), _width(header.names) == 1, header.lines[0], -len(header.names)


def plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", printable(name))).strip(' :*"').casefold()


def named_header(sheet: Grid, wanted: Wanted) -> Header | None:
    """A row that has the names serves even if it looks like no header, as over one column or beside numbers."""
    found, head = list(headers_in(sheet, wanted)), list(islice(sheet.rows.items(), _HEAD))

    def is_possible(header: Header) -> bool:
        """A question is never passed over as a title, and a row under another header is data."""
        above = [cells for line, cells in head if line < header.lines[0] and wanted.named is None]
        if not wanted.count(header.names) or any("".join(cells).rstrip().endswith(("?", "？")) for cells in above):
            return False
        return header in found or all(_width(cells) < max(3, _width(header.names)) for cells in above)

    rows = [Header([line], cells) for line, cells in head if wanted.count(cells)]
    return min(filter(is_possible, found + rows), key=wanted.rank, default=None)


def unnamed_header(sheet: Grid, wanted: Wanted, *, may_be_table: bool = True) -> Header | None:
    """None for a list of questions. Of a table, the first header, whose names an error can list."""
    head = [CsvRecord(line, line, cells) for line, cells in islice(sheet.rows.items(), _HEAD)]
    _, count = usual_width(head)
    if count and (wanted.column or "").isdecimal():
        return Header([0], [""] * max(len(record.cells) for record in head))
    if head and (wanted.named is not None or (may_be_table and count > len(head) / 2)):
        return next(headers_in(sheet, wanted), Header([head[0].line], head[0].cells))
    return None


def headers_in(sheet: Grid, wanted: Wanted) -> Iterator[Header]:
    """Of the tables near the top. The names are as the user wrote them, and span the sheet, so no column is lost."""
    head = islice(sheet.rows.items(), _HEAD)
    cells = ((line, column, cell) for line, row in head for column, cell in zip(sheet.columns, row, strict=False))
    grid = grid_of(sheet.name, cells, Extras(sheet.extras.merges))
    for columns, rows in tables_in(grid):
        for row in (row for row in rows if row.kind == "header"):
            names = max((sheet.rows[line] for line in row.lines), key=len)
            if len(row.lines) > 1:  # Cost over Min makes Cost Min, unless the command asks for plain Min
                joined, lowest = dict(zip(columns, row.cells, strict=True)), sheet.rows[row.lines[-1]]
                names = [
                    low if wanted.count([low]) and lowest.count(low) == 1 else joined.get(column, low)
                    for column, _, low in zip(sheet.columns, names, chain(lowest, repeat("")), strict=False)
                ]
            yield Header(list(row.lines), names)


def _width(cells: Iterable[str]) -> int:
    """A merged cell counts as one."""
    return len(set(map(str.strip, cells)) - {""})
