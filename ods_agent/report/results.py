"""A query's result as the page, the Word file and the PDF show it. Only its columns and rows decide on a chart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ods_agent.core.records import TableQuery, Value
from ods_agent.core.text import file_name, shorten
from ods_agent.language import label, pattern, say
from ods_agent.report.sharing import SharedRun, scrubbed
from ods_agent.tables.results import as_text

COLOURS = ("2F6FD6", "D9770B", "1A9A7A")  # of a chart's series, in order
_MOST_ROWS = 31  # the days of a month
_MOST_LABEL_COLUMNS = 2
_ONE_AXIS = 10  # times as large as another, at most
_LARGEST = 1e100  # well short of where an axis would overflow
_TIME = re.compile(r"(?:FY ?)?((?:1[5-9]|2[01])\d\d)(?:[- ]?Q([1-4])|-(\d\d)(?:-(\d\d)(?:[ T](\d\d):(\d\d)\S*)?)?)?")
_MOST_COLUMNS, _LONGEST_CELL = 16, 300
NO_CHARACTER = re.compile("[\ufffe\uffff]")  # XML forbids these, besides those that are not printable


class Series(NamedTuple):
    name: str
    values: list[float | None]

    @property
    def size(self) -> float:
        return max(abs(value or 0) for value in self.values)


@dataclass(frozen=True)
class Chart:
    axis: str  # what the labels are
    labels: list[str]
    series: list[Series]
    times: list[float]  # of a line's labels, in years and rising. Bars have none

    @property
    def title(self) -> str:
        return " · ".join(series.name for series in self.series)

    @property
    def numbers(self) -> list[float]:
        return [value for series in self.series for value in series.values if value is not None]


def charts_of(columns: Sequence[str], rows: Sequence[Sequence[Value]]) -> list[Chart]:
    """One for each order of size among its columns of numbers, or none."""
    if not 2 <= len(rows) <= _MOST_ROWS:
        return []
    cells = list(zip(*rows, strict=True))
    naming = [at for at, name in enumerate(columns) if _names_rows(name, cells[at], is_first=at == 0)]
    measured = [at for at, name in enumerate(columns) if at not in naming and not _is_id(name)]
    if not naming and not any(isinstance(cell, float) for cell in cells[0]):  # such as a month's number, or a rating
        naming, measured = [0], [at for at in measured if at]
    labels = [" · ".join(_label(row[at]) for at in naming) for row in rows]
    if len(naming) > _MOST_LABEL_COLUMNS or len(set(labels)) < len(labels) or len(measured) > len(COLOURS):
        return []
    times = [] if any(_is_id(columns[at]) for at in naming) else _times(labels)
    step = -1 if times and times[0] > times[-1] else 1
    groups: list[list[Series]] = []
    for at in measured:
        series = Series(columns[at], [cell if _is_drawable(cell) else None for cell in cells[at][::step]])
        if len(set(series.values) - {None}) < 2:
            continue
        alike = (g for g in groups if all(1 / _ONE_AXIS <= series.size / other.size <= _ONE_AXIS for other in g))
        if group := next(alike, None):
            group.append(series)
        else:
            groups.append([series])
    return [Chart(" · ".join(columns[at] for at in naming), labels[::step], group, times[::step]) for group in groups]


def _names_rows(name: str, cells: Sequence[Value], *, is_first: bool) -> bool:
    """Text does, and years do. Elsewhere than first, only its name tells 2024 from an amount."""
    if any(isinstance(cell, str) for cell in cells):
        return True
    are_years = all(cell is None or _TIME.fullmatch(str(cell)) for cell in cells)
    return are_years and (is_first or bool(pattern("<<year_column>>").fullmatch(_words(name))))


def _is_id(name: str) -> bool:
    return bool(pattern("<<id_column>>").fullmatch(_words(name)))


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).strip().lower()


def _label(cell: Value) -> str:
    return str(cell) if isinstance(cell, int) else as_text(cell)


def _is_drawable(cell: Value) -> bool:
    return isinstance(cell, int | float) and (cell == 0 or 1 / _LARGEST < abs(cell) < _LARGEST)


def _times(labels: list[str]) -> list[float]:
    """Empty unless all are dates or years, and they rise or fall throughout."""
    times = []
    for text in labels:
        if not (found := _TIME.fullmatch(text)):
            return []
        year, quarter, month, day, hour, minute = (int(part or 0) for part in found.groups())
        times.append(year + quarter / 4 + (month + (day + (hour + minute / 60) / 24) / 31) / 12)
    return times if sorted(set(times)) in (times, times[::-1]) else []


@dataclass(frozen=True)
class ShownResult:
    columns: list[str]
    rows: list[list[str]]
    figures: set[int]  # the columns of numbers
    charts: list[Chart]
    remarks: list[str]  # that its entry lacks: where its tables stand, their units, and what is not shown


def shown_result(query: TableQuery, run: SharedRun) -> ShownResult:
    language = run.language

    def clean(text: str) -> str:
        return shorten(NO_CHARACTER.sub("", run.pathless(text)), _LONGEST_CELL)

    columns = [clean(name) for name in query.columns[:_MOST_COLUMNS]]
    rows = [[clean(cell) if isinstance(cell, str) else cell for cell in row[:_MOST_COLUMNS]] for row in query.rows]
    listed = {say(language, "ran_over", size, file_name(address)) for address, size in query.over.items()}
    remarks = [clean(scrubbed(line)) for line in dict.fromkeys(query.context + query.notes) if line not in listed]
    if len(query.columns) > len(columns):
        remarks.append(label(language, "first_columns", len(columns), len(query.columns)))
    if not rows:
        remarks.append(label(language, "no_rows"))
    return ShownResult(
        columns=columns,
        rows=[list(map(as_text, row)) for row in rows],
        figures={at for at in range(len(columns)) if not any(isinstance(row[at], str) for row in rows)},
        charts=charts_of(columns, rows) if query.count == len(rows) else [],
        remarks=remarks,
    )
