"""A workbook's visible sheets, with every cell as it is stored. A source is read otherwise: as it is to be quoted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

from ods_agent.core.errors import OdsError
from ods_agent.report.grid import Shown
from ods_agent.sources.formats.archives import check_unpacked_size
from ods_agent.sources.formats.sheets.cells import Cells, Look, Run
from ods_agent.sources.formats.sheets.grid import Cell, Extras, Grid, check_size, grid_of
from ods_agent.sources.formats.sheets.numbers import shown
from ods_agent.sources.formats.sheets.workbooks import grids_in, within_limit

_DAYS_TO_1904 = 1462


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


def sheets_in(body: bytes) -> list[Grid]:
    """Those that are neither hidden nor empty."""
    try:
        if body.startswith(b"PK"):
            check_unpacked_size(body)
        return [grid for grid in within_limit(grids_in(body, _StoredCells())) if grid.rows]
    except OdsError as error:
        raise ValueError(error.message) from None
    except Exception as error:  # every parser fails in ways of its own
        raise ValueError("it is damaged, locked or no workbook. Save it as CSV or XLSX.") from error


def origin_of(body: bytes, grid: Grid, header_row: int) -> Origin | None:
    """A workbook with macros has none, as it cannot be saved as .xlsx."""
    part = grid.extras.formulas_in
    if not part or b"spreadsheetml.sheet.main+xml" not in ZipFile(BytesIO(body)).read("[Content_Types].xml"):
        return None
    merged = (across[-1] for _, across in grid.extras.merges if len(across) < 1000)
    return Origin(body, part, header_row, max([grid.columns[-1], *merged]))


class _StoredCells(Cells):
    """Nothing is trimmed or left out, even if it is crossed out or its format hides it."""

    def value(self, value: str | float, look: Look) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, bool):
            return Shown(str(value).upper(), value, look.code)
        if self.from_1904 and value >= 1 and _is_date(look.code):
            value += _DAYS_TO_1904
        return Shown(shown(value, look.code).strip(), value, look.code)

    def rich(self, runs: Iterable[Run], code: str = "General") -> str:
        """A raised number after a digit is an exponent, and must not run into it."""
        text, was_raised = "", False
        for words, look in runs:
            if words:
                is_exponent = look.shift > 0 and not was_raised and text[-1:].isdigit() and not words[0].isalpha()
                text, was_raised = text + "^" * is_exponent + words, look.shift > 0
        return text

    def typed(self, text: str, kind: str, stored: str) -> str:
        from openpyxl.utils.datetime import from_ISO8601, to_excel

        if kind == "percentage":
            return Shown(text, float(stored), "0.00%")
        if kind in ("float", "currency"):
            return Shown(text, float(stored), "0" * len(text) if re.fullmatch(r"0\d+", text) else "General")
        if kind == "boolean":
            return Shown(text, stored == "true", "General")
        if kind not in ("date", "time"):
            return text
        if not re.match(r"\d{4}-", stored):
            code = "[h]:mm:ss"
        else:
            code = "yyyy-mm-dd h:mm:ss" if "T" in stored.removesuffix("T00:00:00") else "yyyy-mm-dd"
        try:
            return Shown(text, to_excel(from_ISO8601(stored)), code)  # type: ignore[no-untyped-call]
        except ValueError:  # such as a negative span
            return text

    def unsaved(self, formula: str) -> str:
        return Shown("", formula, "General")

    def grid(self, name: str, cells: Iterable[Cell], extras: Extras) -> Grid:
        """`grid_of` keeps only trimmed text, so it lays out the cells' numbers, which the cells then replace."""
        kept: list[Cell] = []
        for cell in cells:
            if cell[2].strip() or isinstance(cell[2], Shown):
                kept.append(cell)
                check_size(len(kept))
        grid = grid_of(name, ((row, column, str(at)) for at, (row, column, _) in enumerate(kept)), extras)
        for row in grid.rows.values():
            row[:] = [at and kept[int(at)][2] for at in row]
        return grid


def _is_date(code: str) -> bool:
    from openpyxl.styles.numbers import is_date_format, is_timedelta_format

    return is_date_format(code) and not is_timedelta_format(code)
