"""XLSX, XLS and ODS as grids of the text that a spreadsheet shows."""

from collections.abc import Iterable, Iterator

from ods_agent.sources.formats.detection import binary_format
from ods_agent.sources.formats.sheets.cells import Cells
from ods_agent.sources.formats.sheets.grid import Grid, check_size


def within_limit(grids: Iterable[Grid]) -> Iterator[Grid]:
    size = 0
    for grid in grids:
        check_size(size := size + grid.size)
        yield grid


def grids_in(body: bytes, cells: Cells) -> Iterator[Grid]:
    """One for each sheet that is not hidden."""
    kind = binary_format(body)
    if kind == "xls":
        from ods_agent.sources.formats.sheets.xls import xls_grids

        return xls_grids(body, cells)
    if kind == "ods":
        from ods_agent.sources.formats.sheets.opendocument import ods_grids

        return ods_grids(body, cells)
    from ods_agent.sources.formats.sheets.xlsx import xlsx_grids

    return xlsx_grids(body, cells)
