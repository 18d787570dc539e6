"""A workbook's sheets as rows of text, in which numbers and dates remember what they were."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from ods_agent.core.errors import OdsError
from ods_agent.sources.formats.archives import check_unpacked_size
from ods_agent.sources.formats.detection import binary_format
from ods_agent.sources.formats.sheets.grid import Grid


class Shown(str):
    """A number, date or truth value, as the text that its sheet shows. A date is a number with a date's format."""

    number: float
    number_format: str

    def __new__(cls, text: str, number: float, number_format: str) -> "Shown":
        shown = super().__new__(cls, text)
        shown.number, shown.number_format = number, number_format
        return shown


def sheets_in(body: bytes) -> list[Grid]:
    """Those that are not empty."""
    from ods_agent.sources.formats.sheets.workbooks import grids_in

    try:
        if body.startswith(b"PK"):
            check_unpacked_size(body)
        grids = [grid for grid in grids_in(body) if grid.rows]
        if binary_format(body) == "xlsx":
            _restore_numbers(body, grids)
    except OdsError as error:
        raise ValueError(error.message) from None
    except Exception as error:  # every parser fails in ways of its own
        raise ValueError("it is damaged, locked or no workbook. Save it as CSV or XLSX.") from error
    return grids


def _restore_numbers(body: bytes, grids: list[Grid]) -> None:
    from openpyxl import load_workbook
    from openpyxl.utils.datetime import to_excel

    book = load_workbook(BytesIO(body), read_only=True, data_only=True, keep_links=False)
    for grid in grids:
        cells = [(cell.row, cell.column, cell.value, cell.number_format) for cell in _filled(book[grid.name])]
        # A grid leaves out the columns that are empty.
        places = {column: at for at, column in enumerate(sorted({column for _, column, _, _ in cells}))}
        for row, column, value, number_format in cells:
            if not isinstance(value, str) and len(texts := grid.rows.get(row, [])) == len(places):
                number = value if isinstance(value, int | float) else to_excel(value)  # type: ignore[no-untyped-call]
                texts[places[column]] = Shown(texts[places[column]], number, number_format)


def _filled(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # or it would make up every cell of the area that the file claims
    return (cell for row in sheet.iter_rows() for cell in row if cell.value is not None and str(cell.value).strip())
