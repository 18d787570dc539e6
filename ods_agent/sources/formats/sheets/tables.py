"""Finding the tables in a grid: which rows name columns, and which are titles or notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from ods_agent.sources.formats.sheets.grid import Grid

_NEARBY = 30  # rows
_NUMBER = re.compile(r"[\W\d]*\d[\W\d]*|\W*\d[\W\d]*[^\W\d]{1,3}[\W\d]+\d")  # or a date, as 5 Mar 2024
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d?){0,2}|\d\d?[-/. ]\w{1,3}[-/. ]\d{2,4}")

_Cells = Sequence[str]
_Numbered = tuple[int, list[str]]


class Row(NamedTuple):
    kind: Literal["title", "note", "header", "row"]
    number: int
    cells: list[str]


def rows_of(grid: Grid) -> Iterator[Row]:
    """A table may start at the top, after an empty row, or after a row with one cell. It goes on until the next."""
    rows = list(grid.rows.items())
    header: _Cells = []
    above: list[_Cells] = []  # the rows of the present table
    at = 0
    while at < len(rows):
        number, cells = rows[at]
        after_gap = not at or number > rows[at - 1][0] + 1
        if after_gap or _is_lone(cells) or _is_lone(rows[at - 1][1]):
            *notes, (header_number, names) = opening = _opening(rows[at : at + _NEARBY])
            below = [cells for _, cells in rows[at + len(opening) : at + len(opening) + 2]]
            if below and _is_names(names) and _starts_table(names, below[0], header, above, titled=bool(notes)):
                at += len(opening)
                if (_has_groups(names) and _is_names(below[0])) or _is_units(below[0], below[-1]):
                    names, at = _under(names, below[0]), at + 1
                elif notes and _has_repeats(names) and not _is_lone(notes[-1][1]):
                    names = _under(_spread(notes.pop()[1]), names)
                # Between two tables, what stands above an empty row is a note on the first.
                starts = [row for row, _ in notes if row - 1 not in grid.rows] or [number]
                for row, note in notes:
                    is_title = row == starts[-1 if above else 0] and _is_lone(note)
                    yield Row("title" if is_title else "note", row, note)
                yield Row("header", header_number, names)
                header, above = names, []
                continue
        at += 1
        stands_apart = after_gap or not header or _width(cells) > 1 or rows[at - 2][1] not in above[-1:]
        if _is_lone(cells) and stands_apart and not _NUMBER.fullmatch(max(cells)):
            yield Row("note", number, cells)
        else:
            above.append(cells)
            yield Row("row", number, cells)


def _opening(rows: list[_Numbered]) -> list[_Numbered]:
    """The rows up to the first that is about as wide as those below it."""
    widths: list[int] = []
    for at, (number, cells) in enumerate(rows):
        if len(widths) > 1 and number > rows[at - 1][0] + 1:
            break
        if not _is_lone(cells):
            widths.append(_width(cells))
    usual = min(sorted(widths)[-2:], default=0)  # not the widest, which may have a remark in its margin
    for at, ((_, cells), (_, below)) in enumerate(pairwise(rows)):
        width = _width(cells) + (_shape(below).index(True) < _shape(cells).index(True))  # an empty corner counts
        if not _is_lone(cells) and (width >= usual or width > max(2, usual * 0.6)):
            return rows[: at + 1]
    return rows[:1]


def _starts_table(names: _Cells, below: _Cells, header: _Cells, above: list[_Cells], *, titled: bool) -> bool:
    """As against a row of the present table that happens to hold only words."""
    if not above or names == header:
        return not header or titled or names == header
    recent = above[-_NEARBY:]
    for at, name in enumerate(names):
        column = [cells[at] for cells in recent if cells[at]]
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in column)
        if not name or name in column:
            continue
        if titled and _PERIOD.fullmatch(name) and not any(map(_PERIOD.fullmatch, column)):
            return True
        if not column and below[at] and not (header and header[at]):
            return True
        if numbers > len(column) / 2 and not _NUMBER.fullmatch(name) and any(map(str.isalpha, name)):
            return True
        if column and not numbers and _NUMBER.fullmatch(below[at]):
            return True
    return titled and _shape(names) == _shape(below) and all(_shape(names) != _shape(cells) for cells in recent)


def _is_names(cells: _Cells) -> bool:
    """Columns are named by words, or by years or dates in a row."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    first = next(filter(None, cells))
    if _is_lone(cells) or (_width(cells) == 2 and first.endswith((":", "："))):
        return False
    if not numbers:
        return True
    in_a_row = len(numbers) > 1 or (numbers[0].isdigit() and _width(cells) > 2)
    return in_a_row and not _NUMBER.fullmatch(cells[0]) and all(map(_PERIOD.fullmatch, numbers))


def _under(groups: _Cells, names: _Cells) -> list[str]:
    """A header of two rows as one: 2024 over Q1 and Q2 makes 2024 Q1 and 2024 Q2."""
    return [name if name == group else f"{group} {name}".strip() for group, name in zip(groups, names, strict=True)]


def _spread(groups: _Cells) -> list[str]:
    """CSV has no merged cells: a group's name stands over its first column only."""
    spread = [""]
    for group in groups:
        spread.append(group or spread[-1])
    return spread[1:]


def _is_units(cells: _Cells, below: _Cells) -> bool:
    """No number and no name of its own, and words only over numbers."""
    over = [under for cell, under in zip(cells, below, strict=True) if cell]
    return (
        all(map(_NUMBER.fullmatch, over))
        and not re.search(r"\d", "".join(cells))
        and not cells[_shape(below).index(True)]
    )


def _has_groups(names: _Cells) -> bool:
    return any(left and left == right for left, right in pairwise(names))


def _has_repeats(names: _Cells) -> bool:
    return len(set(names) - {""}) < _width(names)


def _is_lone(cells: _Cells) -> bool:
    """One text, which may be merged across the row."""
    return len(set(cells) - {""}) == 1


def _width(cells: _Cells) -> int:
    return len(cells) - cells.count("")


def _shape(cells: _Cells) -> list[bool]:
    return list(map(bool, cells))
