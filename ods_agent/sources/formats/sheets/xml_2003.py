"""The XML spreadsheet of Excel 2003, which many programs export under the ending .xls."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO

from ods_agent.sources.formats.sheets.cells import Cells, Look, Run, margin_texts
from ods_agent.sources.formats.sheets.grid import Cell, Extras, Grid, check_size, grid_of
from ods_agent.sources.formats.sheets.markup import Element, attributes, is_on, is_zero, name_of, streamed
from ods_agent.sources.formats.signs import sign_font

_NAMED_FORMATS = {
    **dict.fromkeys(("Short Date", "Medium Date", "Long Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("Short Time", "Medium Time"), "h:mm"),
    **dict.fromkeys(("Standard", "Currency"), "#,##0.00"),  # the currency is that of whoever opens the file
    "Euro Currency": '"€"#,##0.00',
    "General Number": "General",
    "General Date": "yyyy-mm-dd h:mm",
    "Long Time": "h:mm:ss",
    "Fixed": "0.00",
    "Percent": "0.00%",
    "Scientific": "0.00E+00",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}


def xml_grids(text: str, cells: Cells) -> Iterator[Grid]:
    looks: dict[str, Look] = {}
    found: list[Cell] = []
    column_styles: dict[int, str] = {}
    extras, row, column, is_hidden = Extras(), 0, 0, False
    before = cells.left_out.copy()
    names = ("Style", "Column", "Row", "Header", "Footer", "Visible", "Worksheet")
    for element in streamed(BytesIO(text.lstrip().encode()), *names, encoding="utf-8"):
        name, own = name_of(element), attributes(element)
        if name == "Style":
            looks[own.get("ID", "")] = _look(element, looks.get(own.get("Parent", "Default"), Look()))
        elif name == "Column":
            start = int(own.get("Index", column + 1))
            check_size(column := start + int(own.get("Span", 0)))
            column_styles |= dict.fromkeys(range(start, column + 1), own.get("StyleID", "Default"))
            if is_on(own.get("Hidden")) or is_zero(own.get("Width")):
                extras.hidden_columns.append(range(start, column + 1))
        elif name == "Row":
            row = int(own.get("Index", row + 1))
            for at, cell, style in _placed(element, row, extras):
                look = looks.get(style or own.get("StyleID") or column_styles.get(at, "Default"), Look())
                if written := _cell_text(cell, look, cells):
                    found.append((row, at, written))
                    if not look.bold:
                        extras.plain_rows.add(row)
                for comment in cell.iterfind("{*}Comment/{*}Data"):
                    extras.comments.append((row, at, cells.rich(_runs(comment, Look()))))
            check_size(len(found))
            if is_on(own.get("Hidden")) or is_zero(own.get("Height")):
                extras.hidden_rows.add(row)
            row += int(own.get("Span", 0))
        elif name in ("Header", "Footer"):
            extras.margins += [(name.lower(), text) for text in margin_texts(own.get("Data", ""))]
        elif name == "Visible":  # it is said after the cells
            is_hidden = "Hidden" in (element.text or "")
        elif name == "Worksheet":
            if is_hidden:
                cells.left_out = before
                cells.omit("hidden_sheet")
            else:
                yield grid_of(own.get("Name", ""), found, extras)
            found, column_styles, extras, row, column, is_hidden = [], {}, Extras(), 0, 0, False
            before = cells.left_out.copy()


def _look(style: Element, parent: Look) -> Look:
    code = attributes(style.find("{*}NumberFormat")).get("Format", parent.code)
    if style.find("{*}Font") is not None:
        font = attributes(style.find("{*}Font"))
        parent = Look(
            bold=is_on(font.get("Bold")), struck=is_on(font.get("StrikeThrough")), signs=sign_font(font.get("FontName"))
        )
    return parent._replace(code=_NAMED_FORMATS.get(code, code))


def _placed(element: Element, row: int, extras: Extras) -> Iterator[tuple[int, Element, str | None]]:
    """Each cell with its column and its style."""
    end = 0
    for cell in element.iterfind("{*}Cell"):
        own = attributes(cell)
        column = int(own.get("Index", end + 1))
        end, bottom = column + int(own.get("MergeAcross", 0)), row + int(own.get("MergeDown", 0))
        if (end, bottom) != (column, row):
            extras.merges.append((range(row, bottom + 1), range(column, end + 1)))
        yield column, cell, own.get("StyleID")


def _cell_text(cell: Element, look: Look, cells: Cells) -> str:
    data = cell.find("{*}Data")
    if data is not None and len(data):
        return cells.rich(_runs(data, look), look.code)
    kind, text = attributes(data).get("Type"), "" if data is None else data.text or ""
    if not text:
        return cells.omit("formula") if "Formula" in attributes(cell) and kind != "String" else ""
    value: str | float = is_on(text) if kind == "Boolean" else text
    with suppress(ValueError):  # exporters give the wrong type to some texts
        if kind == "Number":
            value = float(text)
        elif kind == "DateTime" and look.code != "General":
            days = (datetime.fromisoformat(text).replace(tzinfo=None) - datetime(1899, 12, 30)) / timedelta(days=1)
            value = days if days >= 61 else days - 1 if days >= 1 else text  # Excel counts a 29 February 1900
    return cells.value(value, look)


def _runs(element: Element, look: Look) -> Iterator[Run]:
    yield element.text or "", look
    for child in element:
        name = name_of(child)
        shift, signs = {"Sup": 1, "Sub": -1}.get(name, look.shift), sign_font(attributes(child).get("Face", look.signs))
        yield from _runs(child, Look(struck=look.struck or name == "S", shift=shift, signs=signs))
        yield child.tail or "", look
