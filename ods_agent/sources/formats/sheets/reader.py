"""Spreadsheets and CSV as outlines, in which every row has its place and its column names."""

from collections.abc import Iterator

from ods_agent.core.records import Page
from ods_agent.core.text import one_line
from ods_agent.evidence.places import named_step, place_mark, without_marks
from ods_agent.language.sentences import ends_sentence
from ods_agent.sources.formats.sheets.grid import Grid
from ods_agent.sources.formats.sheets.separated import csv_grid
from ods_agent.sources.formats.sheets.tables import rows_of

_LONGEST_TITLE = 100


def read_workbook(url: str, body: bytes) -> Page:
    from ods_agent.sources.formats.sheets.workbooks import grids_in

    lines = (line for grid in grids_in(body) if grid.rows for line in _outline(grid, named_step("sheet", grid.name)))
    return Page(url=url, title="", text="\n".join(lines))


def read_csv(url: str, text: str) -> Page:
    return Page(url=url, title="", text="\n".join(_outline(csv_grid(text))))


def _outline(grid: Grid, *sheet: str) -> Iterator[str]:
    name = [f"# {_plain(grid.name)}"] if _plain(grid.name) else []
    yield from name
    header: list[str] = []
    rows = list(rows_of(grid))
    columns = sorted({at for row in rows if row.kind == "row" for at, cell in enumerate(row.cells) if cell})
    used = set(columns)
    before, titled = "", False
    for kind, number, cells in rows:
        mark = place_mark(*sheet, f"row {number}")
        if kind == "header":
            if titled and before not in ("title", "note"):  # the last table's title is not this one's
                yield from name
            named = [at for at, cell in enumerate(cells) if cell]
            columns = [named[0] - 1, *named] if named[0] - 1 in used else named  # the corner is often left empty
            header = [mark, _row(cells, columns), "| --- |"]
            yield from header
        elif kind == "row":
            if before == "note":
                yield from header
            yield from (mark, _row(cells, columns))
        else:
            text = _plain(" ".join(dict.fromkeys(cells)))
            if kind == "title" and len(text) <= _LONGEST_TITLE and not ends_sentence(text):
                titled = True
                yield f"# {text}" if text == _plain(grid.name) else f"## {text}"
            else:
                yield from (mark, text if text[:1].isalnum() else f"- {text}")
        before = kind


def _row(cells: list[str], columns: list[int]) -> str:
    """Cells outside the table's columns come last."""
    if len(columns) < len(cells):
        kept = set(columns)
        cells = [cells[at] for at in columns] + [cell for at, cell in enumerate(cells) if cell and at not in kept]
    written = (_plain(cell).replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(written)} |"


def _plain(text: str) -> str:
    return one_line(without_marks(one_line(text)))
