"""The binary workbooks of Excel 97 to 2003."""

from collections.abc import Iterator
from io import StringIO
from itertools import pairwise
from struct import Struct
from typing import Any

import xlrd

from ods_agent.core.records import Omission
from ods_agent.sources.formats.sheets.cells import Cells, Look, margin_texts
from ods_agent.sources.formats.sheets.grid import Cell, Extras, Grid
from ods_agent.sources.formats.sheets.numbers import LOCAL_FORMATS
from ods_agent.sources.formats.signs import sign_font

_PAIR = Struct("<HH")
_START, _END, _OBJECT, _TEXT = 0x809, 0x0A, 0x5D, 0x1B6
_SHIFTS = {1: 1, 2: -1}
_MARGINS = {0x14: "header", 0x15: "footer"}
_OBJECTS: dict[int, Omission | None] = {
    5: "chart",
    8: "picture",
    **dict.fromkeys((0, 20, 25)),  # a group, a filter's arrow, and a comment, which is read
}


def xls_grids(body: bytes, cells: Cells) -> Iterator[Grid]:
    book = xlrd.open_workbook(
        file_contents=body, formatting_info=True, ragged_rows=True, on_demand=True, logfile=StringIO()
    )
    cells.from_1904 = bool(book.datemode)
    cells.left_out["chart"] += book._all_sheets_map.count(-1)  # sheets that have no cells
    cells.left_out["macro"] += "_VBA_PROJECT_CUR".encode("utf-16-le") in body
    fonts = [
        Look("General", font.weight > 400, bool(font.struck_out), _SHIFTS.get(font.escapement, 0), sign_font(font.name))
        for font in book.font_list
    ]
    codes = {key: found.format_str for key, found in book.format_map.items()} | LOCAL_FORMATS
    looks = [
        _font(fonts, style.font_index)._replace(code=codes.get(style.format_key) or "General") for style in book.xf_list
    ]

    def rich(text: str, changes: list[tuple[int, int]], look: Look) -> str:
        starts = [(0, look), *((start, _font(fonts, font)) for start, font in changes), (len(text), look)]
        return cells.rich(((text[start:end], font) for (start, font), (end, _) in pairwise(starts)), look.code)

    def sheet_cells(sheet: Any, extras: Extras) -> Iterator[Cell]:
        for row in range(sheet.nrows):
            for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
                if value == "":
                    continue
                look = looks[sheet.cell_xf_index(row, column)]
                if not look.bold:
                    extras.plain_rows.add(row + 1)
                if changes := sheet.rich_text_runlist_map.get((row, column)):
                    yield row + 1, column, rich(value, changes, look)
                elif kind == xlrd.XL_CELL_ERROR:
                    yield row + 1, column, xlrd.error_text_from_code.get(value, "")
                else:
                    yield row + 1, column, cells.value(bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value, look)

    for at, sheet in enumerate(book):
        if sheet.visibility:
            cells.omit("hidden_sheet")
            continue
        notes = sheet.cell_note_map.items()
        extras = Extras(
            merges=[(range(top + 1, end + 1), range(left, right)) for top, end, left, right in sheet.merged_cells],
            hidden_rows={row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden or not info.height},
            hidden_columns=[range(n, n + 1) for n, info in sheet.colinfo_map.items() if info.hidden or not info.width],
            comments=[(row + 1, n, rich(note.text, note.rich_text_runlist or [], Look())) for (row, n), note in notes],
        )
        if book.biff_version >= 80:
            _read_skipped_records(book.mem, book._sh_abs_posn[at], cells, extras)
        yield cells.grid(sheet.name, sheet_cells(sheet, extras), extras)
        book.unload_sheet(at)


def _font(fonts: list[Look], at: int) -> Look:
    return fonts[at] if at < len(fonts) else Look()


def _read_skipped_records(stream: bytes, at: int, cells: Cells, extras: Extras) -> None:
    """xlrd keeps nothing of a sheet's shapes and margins."""
    depth = 0  # a chart's records lie within its sheet's
    shapes: list[Omission | None] = []
    while at + 4 <= len(stream):
        kind, size = _PAIR.unpack_from(stream, at)
        start, at = at + 4, at + 4 + size
        if kind in (_START, _END):
            if not (depth := depth + (1 if kind == _START else -1)):
                break
        elif kind == _OBJECT and depth == 1:
            shapes.append(_OBJECTS.get(_PAIR.unpack_from(stream, start + 4)[0], "drawing"))
        elif kind == _TEXT and shapes[-1:] == ["drawing"] and _PAIR.unpack_from(stream, start + 10)[0]:
            shapes[-1] = "text_box"
        elif kind in _MARGINS and size and depth == 1:
            code = xlrd.biffh.unpack_unicode(stream[start:at], 0)
            extras.margins += [(_MARGINS[kind], text) for text in margin_texts(code)]
    cells.left_out.update(filter(None, shapes))
