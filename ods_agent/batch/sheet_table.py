"""An input sheet as the table that its user sees, with merged cells spread and a header of several rows as one."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ods_agent.batch.workbook_in import InputSheet
from ods_agent.sources.formats.sheets.grid import check_size
from ods_agent.sources.formats.sheets.separated import CsvRecord, filled

_HEAD, _TALLEST_HEADER = 50, 4  # rows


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


class SheetTable:
    def __init__(self, sheet: InputSheet) -> None:
        self.sheet = sheet
        self._columns = columns = sorted(set().union(*sheet.rows.values()))
        numbers = sorted(sheet.rows)
        self.rows = {row: [sheet.rows[row].get(column, "") for column in columns] for row in numbers}
        self._merges, covered = [], 0
        for down, across in sheet.merges:
            if (cell := sheet.rows.get(down.start, {}).get(across.start)) is not None:
                places = range(bisect_left(columns, across.start), bisect_left(columns, across.stop))
                self._merges.append((down, places))
                for row in numbers[bisect_left(numbers, down.start) : bisect_left(numbers, down.stop)]:
                    check_size(covered := covered + len(places))
                    for at in places:
                        self.rows[row][at] = cell

    @property
    def last_column(self) -> int:
        return max([self._columns[-1], *(across[-1] for _, across in self.sheet.merges if len(across) < 1000)])

    def head(self) -> list[CsvRecord]:
        """A merged title stands in every cell that it covers, but counts as one."""
        head = []
        for number, cells in islice(self.rows.items(), _HEAD):
            texts = set(cells) - {""}
            is_title = len(texts) == 1 < filled(cells)
            head.append(CsvRecord(number, number, [*texts, *[""] * (len(cells) - 1)] if is_title else cells))
        return head

    def stacks(self) -> Iterator[range]:
        """The runs of rows near the top that merged cells tie together, as they do a header of several rows."""
        for top in islice(self.rows, _HEAD):
            bottom = top
            while bottom + 1 in self.rows and bottom + 1 - top < _TALLEST_HEADER and self._goes_on(top, bottom):
                bottom += 1
            if bottom > top:
                yield range(top, bottom + 1)

    def parts(self, stack: range) -> list[list[str]]:
        """What each column has in these rows, from the top, and each text once."""
        columns = zip(*(self.rows[row] for row in stack), strict=True)
        return [list(dict.fromkeys(filter(None, map(str.strip, cells)))) for cells in columns]

    def _goes_on(self, top: int, row: int) -> bool:
        cells, below = self.rows[row], self.rows[row + 1]
        merges = [(down, places) for down, places in self._merges if down.start >= top and row in down]
        groups = [places for down, places in merges if len(places) > 1 and row + 1 not in down]
        if not groups or (len(set(cells) - {""}) == 1 and cells[0]):  # the second is a title
            return any(row + 1 in down for down, _ in merges) and len(set(cells) - {""}) > 1
        # Below a group stand its members' names. Below a name of its own stands nothing new, or that row is data.
        grouped = {at for places in groups for at in places}
        return all(below[at] in ("", cell) for at, cell in enumerate(cells) if cell and at not in grouped) and all(
            len({below[at] for at in places}) > 1 for places in groups
        )
