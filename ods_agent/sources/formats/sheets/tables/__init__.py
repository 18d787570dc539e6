"""Finding the tables in a grid: where each lies, and which rows name its columns or its sections."""

from collections.abc import Iterator

from ods_agent.sources.formats.sheets.grid import Grid
from ods_agent.sources.formats.sheets.tables.headers import split_at_headers
from ods_agent.sources.formats.sheets.tables.regions import regions_of
from ods_agent.sources.formats.sheets.tables.rows import Row
from ods_agent.sources.formats.sheets.tables.sections import with_sections

__all__ = ["Row", "tables_in"]


def tables_in(grid: Grid) -> Iterator[tuple[list[int], list[Row]]]:
    """Each table with its title and notes, and the sheet's number for each place in its rows."""
    merged = {down.start for down, across in grid.extras.merges if len(across) > 1}
    reaching = {row for down, _ in grid.extras.merges for row in down[: min(len(down) - 1, 3)]}
    for region in regions_of(grid):
        for rows in split_at_headers(region, merged, reaching):
            yield region.columns, with_sections(rows, grid.extras.plain_rows)
