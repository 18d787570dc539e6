"""A query's result as a source, to be cited and checked like any other."""

import hashlib
from collections.abc import Sequence

from ods_agent.core.records import Extent, Page, TableQuery, Value
from ods_agent.core.text import one_line, printable, shorten
from ods_agent.evidence.outline import row_of
from ods_agent.evidence.places import without_marks

MOST_ROWS = 100  # of a result that a model is given


def result_page(query: TableQuery, title: str) -> Page:
    """It says what was asked of which rows, since a bare figure would prove anything."""
    address = f"skill:query_table#{hashlib.sha256(query.sql.encode(errors='replace')).hexdigest()[:8]}"
    about = [f"- {_plain(line)}" for line in dict.fromkeys([*query.context, *query.notes])]
    text = "\n\n".join(
        [f"````sql\n{_plain(query.sql).lstrip('`')}\n````", "\n".join(about), as_table(query.columns, query.rows)]
    )
    page = Page(url=address, title=shorten(title, 160), text=text, query=query)
    if query.rows and query.count > len(query.rows):
        page.extent = Extent(characters=len(text) * query.count // len(query.rows), rows=query.count)
    return page


def as_table(columns: Sequence[str], rows: Sequence[Sequence[Value]]) -> str:
    lines = [_row(columns), f"|{' --- |' * len(columns)}", *(_row(list(map(as_text, row))) for row in rows)]
    return "\n".join(lines if rows else [*lines, "", "No rows."])


def as_text(value: Value) -> str:
    """A year has no separator."""
    if value is None or isinstance(value, str):
        return "NULL" if value is None else value
    return f"{value:,}" if abs(value) >= 10_000 else str(value)


def _row(cells: Sequence[str]) -> str:
    return row_of(map(_plain, cells))


def _plain(text: str) -> str:
    return one_line(without_marks(one_line(printable(text))))
