"""Adding the answers to a copy of the user's workbook, in which all else stays as it is, formulas and their values."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree
from openpyxl.utils import column_index_from_string, get_column_letter

from ods_agent.batch.workbook_in import Origin
from ods_agent.report.grid import GridRow, Shown
from ods_agent.report.workbook import fitted

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_STYLES = "xl/styles.xml"


def with_answers(origin: Origin, columns: list[tuple[str, int]], answers: Iterable[tuple[int, GridRow]]) -> bytes:
    """The columns to add come with their widths, and each row of answers with its number in the sheet."""
    copy, parser = BytesIO(), etree.XMLParser(resolve_entities=False)
    with ZipFile(BytesIO(origin.body)) as given, ZipFile(copy, "w", ZIP_DEFLATED) as book:
        trees = {
            name: etree.fromstring(given.read(name), parser)
            for name in given.namelist()
            if name in (origin.part, _STYLES)
        }
        sheet, first = trees[origin.part], origin.last_column + 1
        plain, doubtful = _add_styles(trees.get(_STYLES))
        rows, number = {}, 0
        for row in sheet.iter(f"{_MAIN}row"):
            rows[number := int(row.get("r", number + 1))] = row
        if origin.header_row:
            style = next((cell.get("s") for cell in rows[origin.header_row] if len(cell)), None)
            _add_cells(rows[origin.header_row], origin.header_row, first, [(name, style) for name, _ in columns])
        for number, answer in answers:
            cells = [(value, doubtful if at in answer.doubtful else plain) for at, value in enumerate(answer.values)]
            _add_cells(rows[number], number, first, cells)
        _widen(sheet, first, [width for _, width in columns], max(rows))
        for name in given.namelist():
            changed = name in trees and etree.tostring(trees[name], encoding="UTF-8", xml_declaration=True)
            book.writestr(name, changed or given.read(name))
        book.comment = b"ods"
    return copy.getvalue()


def _add_cells(row: Any, number: int, first: int, cells: list[tuple[Any, str | None]]) -> None:
    row.attrib.pop("spans", None)
    column = 0
    for cell in list(row):  # those to the right hold only a style
        column = column_index_from_string(cell.get("r").rstrip("0123456789")) if cell.get("r") else column + 1
        if column >= first:
            row.remove(cell)
    for column, (value, style) in enumerate(cells, first):
        cell = etree.SubElement(row, f"{_MAIN}c", r=f"{get_column_letter(column)}{number}", s=style or "0")
        if isinstance(value, Shown):
            value = value.value
        if isinstance(value, int | float):
            etree.SubElement(cell, f"{_MAIN}v").text = repr(value)
        elif value:
            cell.set("t", "inlineStr")
            etree.SubElement(etree.SubElement(cell, f"{_MAIN}is"), f"{_MAIN}t").text = fitted(value)


def _add_styles(styles: Any) -> tuple[str | None, str | None]:
    """Wrapped text that stays text after an edit, and the same in yellow."""
    if (
        styles is None
        or (fills := styles.find(f"{_MAIN}fills")) is None
        or (formats := styles.find(f"{_MAIN}cellXfs")) is None
    ):
        return None, None
    pattern = etree.SubElement(etree.SubElement(fills, f"{_MAIN}fill"), f"{_MAIN}patternFill", patternType="solid")
    etree.SubElement(pattern, f"{_MAIN}fgColor", rgb="FFFFEB9C")
    for fill in (0, len(fills) - 1):
        ids = {"numFmtId": "0", "fontId": "0", "fillId": str(fill), "borderId": "0"}
        added = etree.SubElement(formats, f"{_MAIN}xf", ids, applyFill="1", applyAlignment="1", quotePrefix="1")
        etree.SubElement(added, f"{_MAIN}alignment", vertical="top", wrapText="1")
    for listing in (fills, formats):
        listing.set("count", str(len(listing)))
    return str(len(formats) - 2), str(len(formats) - 1)


def _widen(sheet: Any, first: int, widths: list[int], last_row: int) -> None:
    if (dimension := sheet.find(f"{_MAIN}dimension")) is not None:
        dimension.set("ref", f"A1:{get_column_letter(first + len(widths) - 1)}{last_row}")
    if (columns := sheet.find(f"{_MAIN}cols")) is None:
        sheet.find(f"{_MAIN}sheetData").addprevious(columns := etree.Element(f"{_MAIN}cols"))
    for column in list(columns):  # their ranges must not overlap
        if int(column.get("min")) >= first:
            columns.remove(column)
        else:
            column.set("max", str(min(int(column.get("max")), first - 1)))
    for at, width in enumerate(widths, first):
        etree.SubElement(columns, f"{_MAIN}col", min=str(at), max=str(at), width=str(width), customWidth="1")
