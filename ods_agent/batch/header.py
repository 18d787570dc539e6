"""Choosing, among the tables of an input, the one that has the columns which the command names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, repeat, zip_longest
from typing import NamedTuple

from ods_agent.core.text import printable
from ods_agent.language import pattern
from ods_agent.sources.formats.sheets.grid import Extras, Grid, grid_of
from ods_agent.sources.formats.sheets.separated import CsvRecord, usual_width
from ods_agent.sources.formats.sheets.tables import tables_in

# Names for the question column, likeliest first. The last is too loose to trust in a row of one cell.
_NAMES = [pattern(f"<<{name}_column>>").pattern for name in ("question", "query", "loose_question")]
_HEAD, _TALLEST = 50, 4  # rows: those that are searched, and those of one header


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
    tied = [_with_merged_rows(sheet, row, wanted) for row in rows]
    return min(filter(is_possible, found + tied + rows), key=wanted.rank, default=None)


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
        order, listed = list(grid.rows), {row.number for row in rows}
        for _, line, names, _ in (row for row in rows if row.kind == "header"):
            # A table does not list the other row of a header of two.
            at, joined = order.index(line), dict(zip(columns, names, strict=True))
            header = Header([line], sheet.rows[line])
            if any(joined.get(c, name) != name for c, name in zip(grid.columns, grid.rows[line], strict=True)):
                lines = order[at - 1 : at + 1] if order[at + 1] in listed else order[at : at + 2]
                header = _stacked(sheet, lines, wanted, joined)
            yield _with_merged_rows(sheet, header, wanted)


def _with_merged_rows(sheet: Grid, header: Header, wanted: Wanted) -> Header:
    """Merged cells may tie more rows to a header than the two that `tables_in` joins."""
    lines = header.lines
    while len(lines) < _TALLEST and _is_tied(sheet, lines[0] - 1):
        lines = [lines[0] - 1, *lines]
    while len(lines) < _TALLEST and _is_tied(sheet, lines[-1]):
        lines = [*lines, lines[-1] + 1]
    return header if lines == header.lines else _stacked(sheet, lines, wanted, {})


def _is_tied(sheet: Grid, line: int) -> bool:
    """To the next row: by a cell that reaches down, or by groups when no other name has anything new below it."""
    cells, below = sheet.rows.get(line), sheet.rows.get(line + 1)
    if not cells or not below or (_width(cells) == 1 and cells[0]):  # the last is a title
        return False
    groups = {cell for cell, right in pairwise(cells) if cell == right}
    is_over_names = all(
        cell in groups or under in ("", cell) for cell, under in zip(cells, below, strict=False) if cell
    )
    return any(line + 1 in down or is_over_names for down, _ in sheet.extras.merges if line in down)


def _stacked(sheet: Grid, lines: list[int], wanted: Wanted, joined: dict[int, str]) -> Header:
    """Cost over Min makes Cost Min, unless the command asks for plain Min."""
    columns = zip_longest(*(sheet.rows[line] for line in lines), fillvalue="")
    parts = [list(dict.fromkeys(filter(None, map(str.strip, cells)))) or [""] for cells in columns]
    lowest = [texts[-1] for texts in parts]
    names = [
        name if wanted.count([name]) and lowest.count(name) == 1 else joined.get(column) or " ".join(texts)
        for column, name, texts in zip(chain(sheet.columns, repeat(-1)), lowest, parts, strict=False)
    ]
    return Header(lines, names)


def _width(cells: Iterable[str]) -> int:
    """A merged cell counts as one."""
    return len(set(map(str.strip, cells)) - {""})
