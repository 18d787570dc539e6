"""A query's result as the page, the Word file and the PDF show it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ods_agent.core.records import Source, TableQuery
from ods_agent.core.text import file_name, one_line, shorten
from ods_agent.language import label, say
from ods_agent.report.charts import Chart, charts_of
from ods_agent.report.sharing import scrubbed, without_folders
from ods_agent.tables.results import as_text

_MOST_COLUMNS, _LONGEST_CELL = 16, 300
NO_CHARACTER = re.compile("[\ufffe\uffff]")  # XML forbids these, besides those that are not printable


@dataclass(frozen=True)
class ShownResult:
    columns: list[str]
    rows: list[list[str]]
    figures: set[int]  # the columns of numbers
    charts: list[Chart]
    remarks: list[str]  # that its entry lacks: where its tables stand, their units, and what is not shown


def origin_of(source: Source, folders: Sequence[str], *, guarded: bool) -> str:
    """A source's address, or a result's query. That may name what a review held back."""
    if source.query and guarded:
        return ""
    return one_line(without_folders(scrubbed(source.query.sql if source.query else source.url), folders))


def shown_result(query: TableQuery, folders: Sequence[str], language: str) -> ShownResult:
    def clean(text: str) -> str:
        return shorten(NO_CHARACTER.sub("", without_folders(text, folders)), _LONGEST_CELL)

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
