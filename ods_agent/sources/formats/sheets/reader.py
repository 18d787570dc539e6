"""Spreadsheets and CSV as outlines, in which every row has its place and its column names."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.text import one_line, shorten
from ods_agent.evidence.outline import HIDDEN_COLUMN, HIDDEN_ROW
from ods_agent.evidence.places import named_step, place_mark, without_marks
from ods_agent.language.sentences import ends_sentence
from ods_agent.sources.formats.sheets.cells import Cells
from ods_agent.sources.formats.sheets.grid import LEFT_OUT, Grid
from ods_agent.sources.formats.sheets.separated import csv_grid
from ods_agent.sources.formats.sheets.tables import Row, tables_in
from ods_agent.sources.formats.sheets.workbooks import grids_in, within_limit

_LONGEST_TITLE = 100


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Rows make no cycles, and looking for some among a million of them takes seconds."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def read_workbook(url: str, body: bytes, *, in_full: bool = False) -> Page:
    cells = Cells(in_full=in_full)
    return _page(url, list(within_limit(grids_in(body, cells))), cells)


def read_spreadsheet_xml(url: str, text: str, *, in_full: bool = False) -> Page:
    from ods_agent.sources.formats.sheets.xml_2003 import xml_grids

    cells = Cells(in_full=in_full)
    return _page(url, list(within_limit(xml_grids(text, cells))), cells)


@_without_collecting()
def read_csv(url: str, text: str) -> Page:
    return Page(url=url, title="", text=_joined(_Outline(csv_grid(text)).lines()))


def _page(url: str, grids: list[Grid], cells: Cells) -> Page:
    for grid in grids if cells.in_full else ():
        grid.count_merged_figures_once()
    text = _joined(line for grid in grids for line in _Outline(grid, named_step("sheet", grid.name)).lines())
    cells.left_out["hidden_text"] += sum(grid.extras.covered for grid in grids)
    if not text and cells.left_out["formula"]:
        message = "Its formulas have no saved values. Open it in a spreadsheet program, and save it."
        raise OdsError(ErrorKind.UNREADABLE, message)
    return Page(url=url, title="", text=text, left_out=dict(+cells.left_out))


def _joined(lines: Iterator[str]) -> str:
    """Some at a time, so that a large sheet's lines are never all separate strings."""
    return "\n".join(map("\n".join, iter(lambda: list(islice(lines, 10_000)), [])))


class _Outline:
    def __init__(self, grid: Grid, *sheet: str) -> None:
        self.grid, self.sheet = grid, sheet
        self.name = [f"# {_plain(grid.name)}"] if _plain(grid.name) else []
        self.is_titled = False
        self.hidden_columns = {grid.columns[at] for at in grid.hidden_places()}
        self.commented = {row for row, _, _ in grid.extras.comments}
        self.subjects: dict[tuple[int, int], str] = {}  # what the cells of commented rows are about

    def lines(self) -> Iterator[str]:
        body = self._body()
        for first in islice(body, 1):
            yield from (*self.name, first)
        yield from body

    def _body(self) -> Iterator[str]:
        for columns, rows in tables_in(self.grid):
            yield from self._table(columns, rows)
        extras = self.grid.extras
        if self.is_titled and (extras.margins or extras.boxes):
            yield from self.name
        for side, text in dict.fromkeys(extras.margins):
            yield from self._paragraphs(text, side)
        for row, text in extras.boxes:
            yield from self._paragraphs(text, f"row {row}")
        for row, column, text in extras.comments:
            if lines := list(self._paragraphs(text, f"row {row}", "comment")):
                subject = self.subjects.get((row, column)) or f"row {row}"
                hidden = [HIDDEN_ROW] * (row in extras.hidden_rows) + [HIDDEN_COLUMN] * (column in self.hidden_columns)
                yield from (" ".join(["## Comment on", subject, *hidden]), *lines)

    def _table(self, columns: list[int], rows: list[Row]) -> Iterator[str]:
        entries = [row.cells for row in rows if row.kind == "row"]
        used = {at for at in range(len(columns)) if any(cells[at] for cells in entries)}
        places, names, header = sorted(used), [""] * len(columns), []
        hidden = {at for at, column in enumerate(columns) if column in self.hidden_columns}
        has_sections = any(row.section for row in rows)
        before, has_title = "", False
        is_simple = not (hidden or has_sections or self.commented or self.grid.extras.hidden_rows)
        above, _, below = place_mark(*self.sheet, "row 0").rpartition("0")
        for kind, number, cells, section, _ in rows:
            if is_simple and kind == before == "row" and LEFT_OUT not in cells:  # nearly all of a large table
                yield f"{above}{number}{below}\n{_row(_in_order(cells, places))}"
                continue
            if number in self.commented:
                key = shorten(_plain(next(filter(None, cells))), 60) if kind != "header" else ""
                for column, name in zip(columns, cells if kind == "header" else names, strict=True):
                    self.subjects[number, column] = ", ".join(filter(None, (key, _plain(name))))
            if kind == "header":
                names, named = cells, [at for at, cell in enumerate(cells) if cell]
                places = [named[0] - 1, *named] if named[0] - 1 in used else named  # the corner is often left empty
            elif hidden and (kind == "row" or hidden >= {at for at, cell in enumerate(cells) if cell}):
                cells = [f"{c} {HIDDEN_COLUMN}" if at in hidden and _plain(c) else c for at, c in enumerate(cells)]
            if kind in ("header", "row") and self.is_titled and not has_title:  # that title was another table's
                yield from self.name or [f"## {_plain(next(filter(None, cells)))}"]
                self.is_titled = False
            mark = place_mark(*self.sheet, f"row {number}")
            last = [HIDDEN_ROW] if number in self.grid.extras.hidden_rows else []
            first = [section] if has_sections else []
            if kind == "header":
                header = [mark, _row([*first, *_in_order(cells, places)]), "| --- |"]
                yield from header
            elif LEFT_OUT in cells and not any(map(_plain, cells)):
                continue
            elif kind == "row":
                if before == "note":
                    yield from header
                yield f"{mark}\n{_row([*first, *_in_order(cells, places), *last])}"
            else:
                text = _plain(" ".join([*dict.fromkeys(cells), *last]))
                if kind == "title" and len(text) <= _LONGEST_TITLE and not ends_sentence(text):
                    self.is_titled = has_title = True
                    yield f"# {text}" if text == _plain(self.grid.name) else f"## {text}"
                else:
                    yield from self._paragraphs(text, f"row {number}")
            before = kind

    def _paragraphs(self, text: str, *steps: str) -> Iterator[str]:
        for line in filter(None, map(_plain, text.splitlines())):
            yield from (place_mark(*self.sheet, *steps), line if line[0].isalnum() else f"- {line}")


def _in_order(cells: list[str], places: list[int]) -> list[str]:
    """Cells outside the table's columns come last."""
    if len(places) == len(cells):
        return cells
    kept = set(places)
    return [cells[at] for at in places] + [cell for at, cell in enumerate(cells) if cell and at not in kept]


def _row(cells: list[str]) -> str:
    if not _is_plain("".join(cells)):
        cells = [cell if _is_plain(cell) else _plain(cell).replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(cells)} |"


def _is_plain(text: str) -> bool:
    return text.isprintable() and not ("|" in text or "  " in text or "<!--" in text)


def _plain(text: str) -> str:
    text = one_line(text.replace(LEFT_OUT, ""))
    return one_line(without_marks(text)) if "<!--" in text else text
