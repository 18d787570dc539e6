"""Writing rows as XLSX, in which text is never anything but text."""

import math
import re
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from ods_agent.batch import exact_json
from ods_agent.batch.lines import OutputLine
from ods_agent.batch.shown import Shown
from ods_agent.core.text import columns, is_web_address

# Excel's limits.
_LONGEST_TEXT, _LONGEST_LINK, _MOST_LINKS, _MOST_DIGITS = 32_767, 2_079, 65_530, 15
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


def new_workbook(widths: Mapping[str, int], lines: Iterable[OutputLine]) -> bytes:
    """`widths` names the columns, in order."""
    book, packed = Workbook(write_only=True), BytesIO()
    book.properties.creator = "ods"
    sheet = book.create_sheet("Results")
    archive = ZipFile(packed, "w", ZIP_DEFLATED)
    # openpyxl would draft the sheet in a temporary file, and cannot unwind if that disk is full.
    with archive.open("xl/worksheets/sheet1.xml", "w") as part:
        sheet._writer = WorksheetWriter(sheet, part)
        try:
            _fill(sheet, widths, lines)
        finally:
            sheet.close()
    _WorkbookWriter(book, archive).save()
    return packed.getvalue()


def _fill(sheet: Any, widths: Mapping[str, int], lines: Iterable[OutputLine]) -> None:
    sheet.freeze_panes = "A2"
    for number, width in enumerate(widths.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet._writer.write_top()
    header = [_cell(sheet, name) for name in widths]
    for cell in header:
        cell.font = _BOLD
    sheet.append(header)
    links = 0
    for row, line in enumerate(lines, 2):
        cells = {name: _cell(sheet, line.values.get(name)) for name in widths}
        for name in line.doubtful:
            cells[name].fill = _DOUBTFUL
        for name, address in line.links.items():
            if _can_link(address) and (links := links + 1) <= _MOST_LINKS:
                cells[name].hyperlink, cells[name].font = address, _LINK
        # LibreOffice does not fit a row to its wrapped text.
        needed = max(_lines_in(cells[name].value, width) for name, width in widths.items())
        sheet.row_dimensions[row].height = _LINE_POINTS * min(needed, _MOST_LINES)
        sheet.append(list(cells.values()))


def _lines_in(value: Any, width: int) -> int:
    return sum(1 + int(columns(line) * _RAGGED / width) for line in value.split("\n")) if isinstance(value, str) else 1


def _can_link(address: str) -> bool:
    return is_web_address(address) and len(address) <= _LONGEST_LINK and address.isprintable()


def _cell(sheet: Any, value: Any) -> Any:
    cell = WriteOnlyCell(sheet)
    cell.alignment = _WRAPPED
    if is_shown := isinstance(value, Shown):
        value, cell.number_format = value.value, value.number_format
    if isinstance(value, exact_json.JsonNumber) and _fits_a_cell(value.text):  # any other stays text
        value, cell.number_format = float(value.text), "0." + "0" * len(value.text.partition(".")[2])
    if isinstance(value, bool):
        cell.value = value
    elif (isinstance(value, float) and math.isfinite(value)) or (
        isinstance(value, int) and (is_shown or abs(value) < 10**_MOST_DIGITS)
    ):
        cell.value = repr(value)  # openpyxl would drop the last digit
        cell.data_type = "n"
    elif value not in (None, ""):
        text = fitted(value if isinstance(value, str) else exact_json.dumps(value))
        cell.value = text
        cell.data_type = "s"  # openpyxl takes =1+1 for a formula, and #N/A for an error
        if text.startswith(("=", "+", "-", "@")):
            cell.quotePrefix = True  # so that it is still text after an edit
    return cell


def _fits_a_cell(number: str) -> bool:
    return bool(re.fullmatch(r"-?\d+\.\d+", number)) and sum(map(str.isdigit, number)) <= _MOST_DIGITS


def fitted(text: str) -> str:
    text = _READ_AS_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub("", text))
    units = text.encode("utf-16-le")  # which is how Excel counts
    if len(units) <= 2 * _LONGEST_TEXT:
        return text
    return units[: 2 * (_LONGEST_TEXT - 1)].decode("utf-16-le", "ignore") + "…"
