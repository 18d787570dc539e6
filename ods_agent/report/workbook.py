"""Writing tables as XLSX, in which text is never anything but text."""

import math
import re
from collections.abc import Iterable
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from ods_agent.core.text import columns, is_web_address
from ods_agent.report.grid import MOST_DIGITS, Grid, Shown

# Excel's limits.
_LONGEST_TEXT, _LONGEST_LINK, _MOST_LINKS = 32_767, 2_079, 65_530
_LINE_POINTS, _MOST_LINES, _RAGGED = 15, 27, 1.2  # wrapping at words leaves lines short
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_READ_AS_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_BOLD, _LINK = Font(name="Calibri", size=11, bold=True), Font(name="Calibri", size=11, color="0563C1", u="single")
_DOUBTFUL, _WRAPPED = PatternFill("solid", fgColor="FFEB9C"), Alignment(vertical="top", wrap_text=True)


class _WorkbookWriter(ExcelWriter):
    def write_worksheet(self, sheet: Any) -> None:
        """It is in the archive already."""
        sheet._drawing, sheet._rels = None, sheet._writer._rels
        self.manifest.append(sheet)


def workbook_of(grids: Iterable[Grid]) -> bytes:
    """A sheet for each. Their names are our own words; one that is taken gets a number."""
    book, packed = Workbook(write_only=True), BytesIO()
    book.properties.creator = "ods"
    archive = ZipFile(packed, "w", ZIP_DEFLATED)
    for number, grid in enumerate(grids, 1):
        sheet = book.create_sheet(f"{grid.name} ({number})" if grid.name in book.sheetnames else grid.name)
        # openpyxl would draft the sheet in a temporary file, and cannot unwind if that disk is full.
        with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as part:
            sheet._writer = WorksheetWriter(sheet, part)
            try:
                _fill(sheet, grid)
            finally:
                sheet.close()
    _WorkbookWriter(book, archive).save()
    return packed.getvalue()


def _fill(sheet: Any, grid: Grid) -> None:
    sheet.freeze_panes = "A2"
    for number, (_, width) in enumerate(grid.columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet._writer.write_top()
    header = [_cell(sheet, name) for name, _ in grid.columns]
    for cell in header:
        cell.font = _BOLD
    sheet.append(header)
    links = 0
    for number, row in enumerate(grid.rows, 2):
        cells = [_cell(sheet, value) for value in row.values]
        for at in row.doubtful:
            cells[at].fill = _DOUBTFUL
        for at, address in row.links.items():
            if _can_link(address) and (links := links + 1) <= _MOST_LINKS:
                cells[at].hyperlink, cells[at].font = address, _LINK
        # LibreOffice does not fit a row to its wrapped text.
        needed = max(_lines_in(cell.value, width) for cell, (_, width) in zip(cells, grid.columns, strict=True))
        sheet.row_dimensions[number].height = _LINE_POINTS * min(needed, _MOST_LINES)
        sheet.append(cells)


def _lines_in(value: Any, width: int) -> int:
    return sum(1 + int(columns(line) * _RAGGED / width) for line in value.split("\n")) if isinstance(value, str) else 1


def _can_link(address: str) -> bool:
    return is_web_address(address) and len(address) <= _LONGEST_LINK and address.isprintable()


def _cell(sheet: Any, value: Any) -> Any:
    cell = WriteOnlyCell(sheet)
    cell.alignment = _WRAPPED
    if is_formatted := isinstance(value, Shown):
        value, cell.number_format = value.value, value.number_format
    if isinstance(value, bool):
        cell.value = value
    elif (isinstance(value, float) and math.isfinite(value)) or (
        isinstance(value, int) and (is_formatted or abs(value) < 10**MOST_DIGITS)
    ):
        cell.value = repr(value)  # openpyxl would drop the last digit
        cell.data_type = "n"
    elif value not in (None, ""):
        text = fitted(str(value))
        cell.value = text
        cell.data_type = "s"  # openpyxl takes =1+1 for a formula, and #N/A for an error
        if text.startswith(("=", "+", "-", "@")):
            cell.quotePrefix = True  # so that it is still text after an edit
    return cell


def fitted(text: str) -> str:
    text = _READ_AS_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub("", text))
    units = text.encode("utf-16-le")  # which is how Excel counts
    if len(units) <= 2 * _LONGEST_TEXT:
        return text
    return units[: 2 * (_LONGEST_TEXT - 1)].decode("utf-16-le", "ignore") + "…"
