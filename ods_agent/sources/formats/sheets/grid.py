"""A sheet as rows of text, whatever file it came from."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import repeat

from ods_agent.core.errors import ErrorKind, OdsError

MOST_CELLS = 3_000_000
LEFT_OUT = "\0"  # stands for a cell that is not read, so that its row keeps its shape
_FIGURE = re.compile(r"(?!(?:19|20)\d\d$|0\d)-?[\d.]+\W?")

Cell = tuple[int, int, str]  # its row, its column and its text
Merge = tuple[range, range]  # the rows and the columns that one cell covers


@dataclass
class Extras:
    """What a sheet holds beside the text of its cells."""

    merges: list[Merge] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    plain_rows: set[int] = field(default_factory=set)  # with a cell that is not bold
    comments: list[Cell] = field(default_factory=list)
    boxes: list[tuple[int, str]] = field(default_factory=list)  # texts that float over the sheet, each at a row
    margins: list[tuple[str, str]] = field(default_factory=list)  # "header" or "footer", and what is printed there
    covered: int = 0  # values that lie under a merged cell, where nobody sees them
    formulas_in: str = ""  # the sheet's name within an XLSX file, if it has formulas


@dataclass(frozen=True)
class Grid:
    name: str
    rows: dict[int, list[str]]  # by the number that a user sees; all equally long, less empty rows and columns
    columns: list[int] = field(default_factory=list)  # the sheet's number for each place in a row
    extras: Extras = field(default_factory=Extras)

    @property
    def size(self) -> int:
        return sum(map(len, self.rows.values()))

    def count_merged_figures_once(self) -> None:
        """As a spreadsheet's own sum does. A label, a date or a year holds for every row that it covers."""
        for down, across in self.extras.merges:
            for at in range(bisect_left(self.columns, across.start), bisect_left(self.columns, across.stop)):
                if down.start in self.rows and _FIGURE.fullmatch(self.rows[down.start][at]):
                    for row in (row for row in down[1:MOST_CELLS] if row in self.rows):
                        self.rows[row][at] = LEFT_OUT

    def hidden_places(self) -> set[int]:
        hidden = {column for span in self.extras.hidden_columns for column in _within(self.columns, span)}
        return {at for at, column in enumerate(self.columns) if column in hidden}


def grid_of(name: str, cells: Iterable[Cell], extras: Extras | None = None) -> Grid:
    """A merged cell's text stands in every cell that it covers. `extras` may be filled while `cells` is read."""
    extras = extras or Extras()
    filled: dict[int, dict[int, str]] = {}
    for count, (row, column, text) in enumerate(cell for cell in cells if cell[2].strip()):
        check_size(count)
        filled.setdefault(row, {})[column] = text.strip()
    rows, columns = sorted(filled), sorted(set().union(*filled.values()))
    check_size(len(rows) * len(columns))
    covered = 0
    for down, across in extras.merges:
        if text := filled.get(down.start, {}).get(across.start, ""):
            spread = dict.fromkeys(_within(columns, across), text)
            for row in _within(rows, down):
                check_size(covered := covered + len(spread))
                extras.covered += sum(filled[row].get(column, text) != text for column in spread)
                filled[row].update(spread)
    texts = {row: list(map(filled.pop(row).get, columns, repeat(""))) for row in rows}
    return Grid(name, texts, columns, extras)


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        message = f"It has more than {MOST_CELLS:,} cells. Save the rows and columns that matter to a smaller file."
        raise OdsError(ErrorKind.TOO_LARGE, message)


def _within(numbers: list[int], span: range) -> list[int]:
    return numbers[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)]
