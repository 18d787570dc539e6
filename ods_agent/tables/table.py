"""A table as data: named and typed columns, whose cells have both a value and the text shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, compress, count, islice, zip_longest

from ods_agent.evidence.outline import HIDDEN_COLUMN, HIDDEN_ROW, cells_of
from ods_agent.tables.columns import Column, Habits, Remark, column_of
from ods_agent.tables.finding import WrittenTable
from ods_agent.tables.totals import total_rows

_AT_A_TIME = 500  # rows, so that the cells of a large table are never all separate strings
_LONG = 10_000  # rows
MOST_COLUMNS = 1_000


@dataclass
class Table:
    columns: list[Column]
    totals: list[Column] = field(default_factory=list)  # the same columns, of the rows that sum up others
    remarks: list[Remark] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.columns[0].values)


def table_of(written: WrittenTable, *, may_have_totals: bool = True) -> Table:
    names = cells_of(written.header) if written.header else []
    cells = _by_column(written.lines)
    cells += [[""] * len(written.lines) for _ in names[len(cells) : MOST_COLUMNS]]
    if len(cells) == 1 and not names:  # no reader can tell a single column's name from a title
        names = [written.above or written.heading]
    names += [""] * len(cells)
    if labels := _label_rows(names, cells):
        names[0] = "section"
        cells = [[cell for at, cell in enumerate(column) if at not in labels] for column in cells]
    habits = Habits.of(cells)
    table = Table([column_of(name, own, habits) for name, own in zip(names, cells, strict=False)])
    totals, remarks = total_rows(table.columns) if may_have_totals else (set(), [])
    table.remarks += remarks if len(totals) < table.size else []
    if 0 < len(totals) < table.size:
        table.totals = [_of_rows(column, sorted(totals)) for column in table.columns]
        is_entry = [at not in totals for at in range(table.size)]
        table.columns = [_of_entries(column, is_entry, habits) for column in table.columns]
    for columns in filter(None, (table.columns, table.totals)):
        for column, name in zip(columns, _distinct([column.name for column in columns]), strict=True):
            column.name = name
    if hidden := sum(line.endswith(f"{HIDDEN_ROW} |") for line in written.lines):
        table.remarks.append(("hidden_rows_count", (hidden,)))
    return table


def _label_rows(names: Sequence[str], cells: Sequence[Sequence[str]]) -> set[int]:
    """A sheet's reader repeats a section's label before each of its rows, so the label's own row is no entry."""
    if names[0] or len(cells) < 3:
        return set()
    sections = {label for section in set(cells[0]) for label in [section, *section.split(", ")]}
    filled = {at: [c[at] for c in cells if c[at]] for at, section in enumerate(cells[0]) if not section}
    return {at for at, own in filled.items() if len(own) == 1 and own[0] in sections}


def _by_column(lines: Sequence[str]) -> list[list[str]]:
    columns: list[list[str]] = []
    stripped = lru_cache(10_000)(str.strip)  # so that cells which repeat are one string
    for start in range(0, len(lines), _AT_A_TIME):
        some = lines[start : start + _AT_A_TIME]
        for at, cells in enumerate(islice(_turned(some), MOST_COLUMNS)):
            if at == len(columns):
                columns.append([""] * start)
            columns[at] += map(stripped, cells)
        for column in columns:
            column += [""] * (start + len(some) - len(column))
    return columns


def _turned(lines: Sequence[str]) -> Iterator[Sequence[str]]:
    """Rows that are all alike are cut up in one go."""
    text, bars = "".join(lines), lines[0].count("|")
    if "\\" in text or "(hidden " in text or bars < 2 or any(row.count("|") != bars or row[-1] != "|" for row in lines):
        return zip_longest(*map(_cells_in, lines), fillvalue="")
    cells = text.split("|")
    return (cells[at::bars] for at in range(1, bars))


def _cells_in(line: str) -> list[str]:
    if "(hidden " in line:
        line = line.removesuffix(f" {HIDDEN_ROW} |").replace(f" {HIDDEN_COLUMN}", "")
    return cells_of(line) if "\\" in line else line.removesuffix("|")[1:].split("|")  # which is quicker


def _of_entries(column: Column, is_entry: list[bool], habits: Habits) -> Column:
    """The labels of totals must not count against a column of dates or numbers. In a long one they have no say."""
    shown = list(compress(column.shown, is_entry))
    if column.remarks or len(shown) < _LONG:
        return column_of(column.name, shown, habits)
    return replace(column, shown=shown, values=list(compress(column.values, is_entry)))


def _of_rows(column: Column, rows: Sequence[int]) -> Column:
    """A label that stands in a column of dates or numbers is kept."""
    shown = [column.shown[at] for at in rows]
    values = [column.shown[at] or None if column.values[at] is None else column.values[at] for at in rows]
    return replace(column, shown=shown, values=values, remarks=[])


def _distinct(names: Sequence[str]) -> list[str]:
    """SQL knows no letter case in names."""
    taken: dict[str, str] = {}
    for number, written in enumerate(names, 1):
        name = written.replace(HIDDEN_COLUMN, "").strip()[:200] or f"column_{number}"
        spellings = chain([name], (f"{name}_{again}" for again in count(2)))
        name = next(spelling for spelling in spellings if spelling.casefold() not in taken)
        taken[name.casefold()] = name
    return list(taken.values())
