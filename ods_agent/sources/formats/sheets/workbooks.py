"""XLSX, XLS and ODS as grids of the text that a spreadsheet shows."""

import warnings
from collections.abc import Iterator
from io import BytesIO, StringIO
from typing import Any
from zipfile import ZipFile

from lxml import etree
from xlfmt import format_value

from ods_agent.sources.formats.detection import binary_format
from ods_agent.sources.formats.sheets.grid import Cell, Grid, Merge, check_size, grid_of

# These built-in formats follow the settings of whoever opens the file, so they are shown in the unambiguous way.
_LOCAL_FORMATS = {
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"

warnings.filterwarnings("ignore", module="openpyxl")  # about what it would lose in saving the file


def grids_in(body: bytes) -> list[Grid]:
    """One for each sheet of a workbook, hidden ones too."""
    read = {"xls": _xls_grids, "ods": _ods_grids}.get(binary_format(body) or "", _xlsx_grids)
    grids, size = [], 0
    for grid in read(body):
        check_size(size := size + grid.size)
        grids.append(grid)
    return grids


def _shown(value: object, format_id: int, code: str | None, *, from_1904: bool) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    code = _LOCAL_FORMATS.get(format_id) or code or "General"
    try:
        text = str(format_value(value, code, date1904=from_1904)) if code.lower() != "general" else ""
    except (ValueError, TypeError, ArithmeticError):
        text = ""
    if text.strip("# "):
        return text
    if isinstance(value, bool):
        return str(value).upper()
    # With no format, the digits shown depend on the column's width. These are all that a spreadsheet keeps.
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _xlsx_grids(body: bytes) -> Iterator[Grid]:
    # The public reader fills in every empty cell up to the last, and when it streams it knows no merged cells.
    from openpyxl import load_workbook
    from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import WorkSheetParser

    book: Any = load_workbook(BytesIO(body), read_only=True, keep_links=False)
    codes = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    format_ids = {at: style.numFmtId for at, style in enumerate(book._cell_styles)}
    from_1904 = book.epoch.year == 1904

    def cells(parser: Any) -> Iterator[Cell]:
        for row, found in parser.parse():
            for cell in found:
                format_id = format_ids.get(cell["style_id"], 0)
                text = _shown(cell["value"], format_id, codes.get(format_id), from_1904=from_1904)
                yield row, cell["column"], unescape(text) if "_x" in text else text

    def merges(parser: Any) -> Iterator[Merge]:
        for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
            yield range(area.min_row, area.max_row + 1), range(area.min_col, area.max_col + 1)

    for sheet in book.worksheets:
        with sheet._get_source() as source:
            parser = WorkSheetParser(source, sheet._shared_strings, data_only=True)
            yield grid_of(sheet.title, cells(parser), merges(parser))


def _xls_grids(body: bytes) -> Iterator[Grid]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=body, formatting_info=True, ragged_rows=True, on_demand=True, logfile=StringIO()
    )

    def shown(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, ""))
        value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
        format_id = book.xf_list[cell.xf_index].format_key
        code = book.format_map[format_id].format_str if format_id in book.format_map else None
        return _shown(value, format_id, code, from_1904=bool(book.datemode))

    for sheet in book:
        cells = (
            (row, column, shown(cell))
            for row, found in enumerate(sheet.get_rows(), 1)
            for column, cell in enumerate(found)
            if cell.value != ""
        )
        merges = [(range(top + 1, end + 1), range(left, right)) for top, end, left, right in sheet.merged_cells]
        yield grid_of(sheet.name, cells, merges)


def _ods_grids(body: bytes) -> Iterator[Grid]:
    """The file holds each cell's text as it was shown, which the libraries for ODS pass over for its value."""
    with ZipFile(BytesIO(body)) as archive, archive.open("content.xml") as content:
        cells: list[Cell] = []
        merges: list[Merge] = []
        row = 1
        for _, element in etree.iterparse(
            content, tag=(f"{_TABLE}table", f"{_TABLE}table-row"), resolve_entities=False
        ):
            if element.tag == f"{_TABLE}table":
                yield grid_of(element.get(f"{_TABLE}name", ""), cells, merges)
                cells, merges, row = [], [], 1
            else:
                rows = range(row, row + _count(element, "rows-repeated"))
                _add_ods_row(element, rows, cells, merges)
                row = rows.stop
            element.clear()


def _add_ods_row(element: etree._Element, rows: range, cells: list[Cell], merges: list[Merge]) -> None:
    column = 0
    for cell in element:
        columns = range(column, column + _count(cell, "columns-repeated"))
        for space in cell.iter(f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
            space.text = " "
        if text := "\n".join("".join(line.itertext()) for line in cell.iterchildren(f"{_TEXT}p")):
            check_size(len(cells) + len(rows) * len(columns))
            cells += [(down, across, text) for down in rows for across in columns]
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                merges.append((range(rows.start, rows.start + height), range(column, column + width)))
        column = columns.stop


def _count(element: etree._Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
