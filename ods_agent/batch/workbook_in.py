"""A workbook's visible sheets, with every cell as it is stored. A source is read otherwise: as it is to be quoted."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from io import BytesIO, StringIO
from typing import Any
from zipfile import ZipFile

from ods_agent.batch.shown import Shown
from ods_agent.core.errors import OdsError
from ods_agent.sources.formats.archives import check_unpacked_size
from ods_agent.sources.formats.detection import binary_format
from ods_agent.sources.formats.sheets.grid import Cell, Extras, Grid, Merge, check_size, grid_of

_DAYS_TO_1904 = 1462
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_TABLE, _TEXT, _OFFICE, _STYLE = (_ODS % name for name in ("table", "text", "office", "style"))

warnings.filterwarnings("ignore", module="openpyxl")  # about what it would lose in saving the file


@dataclass(frozen=True)
class Origin:
    """The table in an XLSX file. Its formulas hold only where they stand, so the answers go into a copy of the file."""

    body: bytes
    part: str
    header_row: int
    last_column: int


class Placed(dict[str, str]):
    """The cells of a row of such a table."""

    origin: Origin
    row: int


@dataclass
class InputSheet:
    name: str
    cells: list[Cell] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    part: str = ""  # its name within an XLSX file, if it has formulas

    def put(self, row: int, column: int, cell: str) -> None:
        if cell.strip() or isinstance(cell, Shown):
            self.cells.append((row, column, cell))
            check_size(len(self.cells))

    def grid(self) -> Grid:
        """`grid_of` keeps only trimmed text, so it lays out the cells' numbers, which the cells then replace."""
        numbered = ((row, column, str(at)) for at, (row, column, _) in enumerate(self.cells))
        grid = grid_of(self.name, numbered, Extras(self.merges))
        for row in grid.rows.values():
            row[:] = [at and self.cells[int(at)][2] for at in row]
        return grid


def sheets_in(body: bytes) -> list[tuple[Grid, str]]:
    """Those that are neither hidden nor empty, each with its `part`."""
    try:
        if body.startswith(b"PK"):
            check_unpacked_size(body)
        sheets, size = [], 0
        for sheet in {"xls": _xls, "ods": _ods}.get(binary_format(body) or "", _xlsx)(body):
            if (grid := sheet.grid()).rows:
                check_size(size := size + grid.size)
                sheets.append((grid, sheet.part))
    except OdsError as error:
        raise ValueError(error.message) from None
    except Exception as error:  # every parser fails in ways of its own
        raise ValueError("it is damaged, locked or no workbook. Save it as CSV or XLSX.") from error
    return sheets


def origin_of(body: bytes, part: str, grid: Grid, header_row: int) -> Origin | None:
    """A workbook with macros has none, as it cannot be saved as .xlsx."""
    if not part or b"spreadsheetml.sheet.main+xml" not in ZipFile(BytesIO(body)).read("[Content_Types].xml"):
        return None
    merged = (across[-1] for _, across in grid.extras.merges if len(across) < 1000)
    return Origin(body, part, header_row, max([grid.columns[-1], *merged]))


def _cell(value: Any, format_id: int, code: str | None, *, from_1904: bool) -> str:
    from openpyxl.styles.numbers import is_date_format, is_timedelta_format
    from openpyxl.utils.datetime import to_excel

    from ods_agent.sources.formats.sheets.numbers import LOCAL_FORMATS, shown

    if value is None or isinstance(value, str):
        return value or ""
    code = LOCAL_FORMATS.get(format_id) or code or "General"
    if isinstance(value, bool):
        return Shown(str(value).upper(), value, code)
    if not isinstance(value, int | float):
        value = to_excel(value)  # type: ignore[no-untyped-call]
    elif from_1904 and value >= 1 and is_date_format(code) and not is_timedelta_format(code):
        value += _DAYS_TO_1904
    return Shown(shown(value, code).strip(), value, code)


def _xlsx(body: bytes) -> Iterator[InputSheet]:
    # The public reader fills in every empty cell, knows no merged cells, and gives a formula or its value, not both.
    from openpyxl import load_workbook
    from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser  # type: ignore[attr-defined,unused-ignore]

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            cell = super().parse_cell(element)
            if element.find(FORMULA_TAG) is not None:
                formula = self.parse_formula(element)  # type: ignore[no-untyped-call]
                sheet.part = worksheet._worksheet_path
                if cell["value"] is None and element.get("t") != "str":  # whose saved value may be empty text
                    cell["value"] = Shown("", str(getattr(formula, "text", formula)), "General")
            return cell

    book: Any = load_workbook(BytesIO(body), read_only=True, keep_links=False, rich_text=True)
    codes = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    format_ids = {at: style.numFmtId for at, style in enumerate(book._cell_styles)}
    for worksheet in (worksheet for worksheet in book.worksheets if worksheet.sheet_state == "visible"):
        sheet = InputSheet(worksheet.title)
        with worksheet._get_source() as source:
            parser: Any = Parser(source, worksheet._shared_strings, data_only=True, rich_text=True)
            for row, found in parser.parse():
                for cell in found:
                    value, format_id = cell["value"], format_ids.get(cell["style_id"], 0)
                    if isinstance(value, list):
                        value = _rich_text(value)
                    if not isinstance(value, Shown):
                        value = unescape(value) if isinstance(value, str) and "_x" in value else value
                        value = _cell(value, format_id, codes.get(format_id), from_1904=book.epoch.year == 1904)
                    sheet.put(row, cell["column"], value)
        for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
            sheet.merges.append((range(area.min_row, area.max_row + 1), range(area.min_col, area.max_col + 1)))
        yield sheet


def _rich_text(runs: list[Any]) -> str:
    """A raised number after a digit is an exponent, and must not run into it."""
    text, was_raised = "", False
    for run in runs:
        raised = getattr(getattr(run, "font", None), "vertAlign", None) == "superscript"
        is_exponent = raised and not was_raised and text[-1:].isdigit() and not str(run)[:1].isalpha()
        text, was_raised = text + "^" * is_exponent + str(run), raised
    return text


def _xls(body: bytes) -> Iterator[InputSheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=body, formatting_info=True, ragged_rows=True, on_demand=True, logfile=StringIO()
    )
    for worksheet in (worksheet for worksheet in book if not worksheet.visibility):
        sheet = InputSheet(worksheet.name)
        for row, found in enumerate(worksheet.get_rows(), 1):
            for column, cell in ((column, cell) for column, cell in enumerate(found, 1) if cell.value != ""):
                value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
                value = xlrd.error_text_from_code.get(value, "") if cell.ctype == xlrd.XL_CELL_ERROR else value
                format_id = book.xf_list[cell.xf_index].format_key
                code = book.format_map[format_id].format_str if format_id in book.format_map else None
                sheet.put(row, column, _cell(value, format_id, code, from_1904=bool(book.datemode)))
        for top, end, left, right in worksheet.merged_cells:
            sheet.merges.append((range(top + 1, end + 1), range(left + 1, right + 1)))
        yield sheet


def _ods(body: bytes) -> Iterator[InputSheet]:
    from lxml import etree

    tags = (f"{_STYLE}table-properties", f"{_TABLE}table", f"{_TABLE}table-row")
    hiding: set[str | None] = set()
    sheet, row = InputSheet(""), 1
    with ZipFile(BytesIO(body)) as archive, archive.open("content.xml") as content:
        for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
            if element.tag == tags[0]:
                if element.get(f"{_TABLE}display") == "false":
                    hiding |= {style.get(f"{_STYLE}name") for style in element.iterancestors(f"{_STYLE}style")}
            elif element.tag == tags[1]:
                sheet.name = element.get(f"{_TABLE}name", "")
                if element.get(f"{_TABLE}style-name") not in hiding:
                    yield sheet
                sheet, row = InputSheet(""), 1
            else:
                rows = range(row, row + _count(element, "rows-repeated"))
                _add_ods_row(sheet, element, rows)
                row = rows.stop
            element.clear()


def _add_ods_row(sheet: InputSheet, element: Any, rows: range) -> None:
    column = 1
    for found in element:
        columns = range(column, column + _count(found, "columns-repeated"))
        if (cell := _ods_cell(found)).strip() or isinstance(cell, Shown):
            for down, across in ((down, across) for down in rows for across in columns):
                sheet.put(down, across, cell)
            height, width = _count(found, "rows-spanned"), _count(found, "columns-spanned")
            if height * width > 1:
                sheet.merges.append((range(rows.start, rows.start + height), range(column, column + width)))
        column = columns.stop


def _ods_cell(cell: Any) -> str:
    from openpyxl.utils.datetime import to_excel

    for tag, blank in (("s", " "), ("tab", "\t"), ("line-break", "\n")):
        for space in cell.iter(_TEXT + tag):
            space.text = blank * min(int(space.get(f"{_TEXT}c", 1)), 1000)
    text = "\n".join("".join(line.itertext()) for line in cell.iterchildren(f"{_TEXT}p"))
    kind = cell.get(f"{_OFFICE}value-type")
    stored = cell.get(f"{_OFFICE}{kind}-value") or cell.get(f"{_OFFICE}value")
    if kind in ("float", "percentage", "currency") and stored:
        code = "0.00%" if kind == "percentage" else "0" * len(text) if re.fullmatch(r"0\d+", text) else "General"
        return Shown(text or stored, float(stored), code)
    if kind == "boolean" and stored:
        return Shown(text or stored, stored == "true", "General")
    if kind == "date" and stored:
        serial = to_excel(datetime.fromisoformat(stored).replace(tzinfo=None))  # type: ignore[no-untyped-call]
        return Shown(text or stored, serial, "yyyy-mm-dd h:mm:ss" if "T" in stored else "yyyy-mm-dd")
    if kind == "time" and (span := re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", stored or "")):
        return Shown(text or stored, (int(span[1]) * 3600 + int(span[2]) * 60 + float(span[3])) / 86_400, "[h]:mm:ss")
    if not (kind or text) and (formula := cell.get(f"{_TABLE}formula")):
        return Shown("", formula.removeprefix("of:"), "General")
    return text


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
