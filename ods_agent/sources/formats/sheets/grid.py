"""A sheet as rows of text, whatever file it came from."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from ods_agent.core.errors import ErrorKind, OdsError

MOST_CELLS = 3_000_000

Cell = tuple[int, int, str]  # its row, its column and its text
Merge = tuple[range, range]  # the rows and the columns that one cell covers


@dataclass(frozen=True)
class Grid:
    name: str
    rows: dict[int, list[str]]  # by the number that a user sees; all equally long, less empty rows and columns

    @property
    def size(self) -> int:
        return sum(map(len, self.rows.values()))


def grid_of(name: str, cells: Iterable[Cell], merges: Iterable[Merge] = ()) -> Grid:
    """A merged cell's text stands in every cell that it covers. `merges` is read after `cells`."""
    filled: dict[int, dict[int, str]] = {}
    for count, (row, column, text) in enumerate(cell for cell in cells if cell[2].strip()):
        check_size(count)
        filled.setdefault(row, {})[column] = text.strip()
    rows, columns = sorted(filled), sorted(set().union(*filled.values()))
    check_size(len(rows) * len(columns))
    covered = 0
    for down, across in merges:
        if text := filled.get(down.start, {}).get(across.start, ""):
            spread = dict.fromkeys(_within(columns, across), text)
            for row in _within(rows, down):
                check_size(covered := covered + len(spread))
                filled[row] = spread | filled[row]
    return Grid(name, {row: [filled[row].get(column, "") for column in columns] for row in rows})


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        message = f"It has more than {MOST_CELLS:,} cells. Save the rows and columns that matter to a smaller file."
        raise OdsError(ErrorKind.TOO_LARGE, message)


def _within(numbers: list[int], span: range) -> list[int]:
    return numbers[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)]
