"""The rows of one table as a grid. A part's column is told by where it stands, so blank cells stay blank."""

import re
from dataclasses import replace
from itertools import pairwise

from ods_agent.sources.formats.layout.lines import Line, LineGrid, is_prose

Row = list[Line]  # what stands level, from left to right
_Placed = list[tuple[int, Line]]  # the same, each with the number of its column

YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?!\d|[,.]\d)")
_FIGURE = re.compile(r"\W*\d[\W\d]*|[$€£]? ?[—–-] ?%?")
_DATE = re.compile(r"(19|20)\d\d( ?\(\w\)|\*|([-–/]\d+)*)|(\d\d?[-./]){1,2}(19|20)\d\d")  # it may well head a column
_UNFINISHED = re.compile(r"(?:,|\b(?:and|or|of|to|for|in|on|from|the|by|with))$")
_MOST_COLUMNS, _MOST_HEADER_ROWS = 60, 10


def is_figure(text: str) -> bool:
    return len(text) < 40 and bool(_FIGURE.fullmatch(text)) and not _DATE.fullmatch(text)


def has_figures(row: Row) -> bool:
    return any(is_figure(part.text) for part in row[1:])


def overlap(one: Line, other: Line) -> bool:
    return one.left < other.right and other.left < one.right


def grid_of(rows: list[Row]) -> LineGrid | None:
    """None if they only happen to stand side by side, as a list's items do, or columns of prose."""
    height = max(_header_height(rows), _height_to_years(rows))
    header, body = rows[:height], rows[height:]
    divided = [row for row in body if len(row) > 1]
    columns = _columns(divided)
    if not 1 < len(columns) <= _MOST_COLUMNS or len(divided) + bool(header) < 2:
        return None
    names = _names(header, columns)
    placed = [[(_column_of(part, columns), part) for part in row] for row in body]
    crowded = sum(len(dict(row)) < len(row) for row in placed)
    in_figures = sum(map(has_figures, divided)) > len(divided) / 2
    is_list = max(map(len, header), default=0) < 3 and 3 * sum(len(row) > 2 for row in divided) < len(divided)
    if crowded > len(divided) / 4 or (not in_figures and is_list):
        return None
    if len(divided) + bool(header) < (2 if in_figures and header else 3):
        return None
    stacks = ([part for row in placed for number, part in row if number == at] for at in range(len(columns)))
    if not in_figures and (
        sum(map(len, divided)) < 0.5 * len(columns) * len(divided) or all(s and is_prose(s) for s in stacks)
    ):
        return None
    cells = []
    for record in _records(placed, len(columns)):
        cells.append([[part.text for number, part in record if number == at] for at in range(len(columns))])
    return LineGrid(columns, names if header else [], cells)


def _header_height(rows: list[Row]) -> int:
    """The names end at the first figures, or at a second label in the first column."""
    edge = min((row[0] for row in rows), key=lambda part: part.left)
    labelled = False
    for at, row in enumerate(rows[:_MOST_HEADER_ROWS]):
        has_label = row[0].left < edge.right
        dated = len(row) > 2 and not any(part.text.isdigit() for part in row[1:]) and len(row) < len(rows[at - 1])
        divides = (len(row) > len(rows[at - 1]) or dated) and all(YEAR.search(part.text) for part in row[1:])
        goes_on = (row[0].text[:1].islower() and _spacing(rows, at) < 0.9) or row[0].text.startswith("(") or divides
        is_noted = at > 0 and len(row) > 3 and not (labelled and has_label) and _only_one_digit(row)
        if (has_figures(row) and not is_noted) or (has_label and (labelled or len(row) == 1) and not goes_on):
            return at
        if labelled and not has_label and _spacing(rows, at) > 1.2 and len(rows[at - 1]) > max(2, len(row)):
            return at  # the first line of a tall cell
        labelled |= has_label
    return next(at for at, row in enumerate(rows, 1) if len(row) > 1)


def _height_to_years(rows: list[Row]) -> int:
    """A row of years over the first figures is the last of the names, whatever stands before it."""
    for at, row in enumerate(rows[:_MOST_HEADER_ROWS]):
        years = [part for part in row[1:] if _DATE.fullmatch(part.text)]
        if len(years) > 1 and 2 * len(years) >= len(row) - 1:
            figures = next((below for below in rows[at + 1 : at + 4] if len(below) > 1), [])
            return at + 1 if all(any(is_figure(p.text) and overlap(p, year) for p in figures) for year in years) else 0
        if has_figures(row):
            break
    return 0


def _only_one_digit(row: Row) -> bool:
    """As a footnote's mark or the end of "Level 3" is, among the last lines of wrapped names."""
    figures = [part.text for part in row if is_figure(part.text)]
    return (
        len(figures) == 1
        and len(figures[0].strip("()")) == 1
        and any(part.text[:1].islower() or part.text[:1] == "(" for part in row[1:])
    )


def _spacing(rows: list[Row], at: int) -> float:
    """The gap above a row, as a multiple of that below it."""
    if not 0 < at < len(rows) - 1:
        return 1
    return (rows[at][0].y - rows[at - 1][0].y) / (rows[at + 1][0].y - rows[at][0].y)


def _columns(rows: list[Row]) -> list[Line]:
    """The fullest rows come first, so that a cell across two columns does not make them one."""
    columns: list[Line] = []
    for row in sorted(rows, key=len, reverse=True):
        for part in row:
            under = [column for column in columns if column.left < part.right and part.left < column.right]
            if not under and len(columns) <= _MOST_COLUMNS:
                columns.append(replace(part))
            elif len(under) == 1:
                under[0].left, under[0].right = min(under[0].left, part.left), max(under[0].right, part.right)
    return sorted(columns, key=lambda column: column.left)


def _column_of(part: Line, columns: list[Line]) -> int:
    for at, column in enumerate(columns):
        if column.left < part.right and part.left < column.right:
            return at
    return min(range(len(columns)), key=lambda at: _distance(part, columns[at]))


def _distance(one: Line, other: Line) -> float:
    return max(one.left - other.right, other.left - one.right)


def _names(header: list[Row], columns: list[Line]) -> list[list[str]]:
    """The lines of each column's name. A name with nothing under it is added to `columns`."""
    fullest = max(reversed(header), key=len, default=[])
    free = [column for column in columns if not any(overlap(part, column) for part in fullest)]
    for before, part, after in zip([None, *fullest], fullest, [*fullest[1:], None], strict=False):
        if not any(overlap(part, column) for column in columns):  # set to the left, say, over figures set to the right
            beside = [c for c in free if (not before or c.left > before.left) and (not after or c.left < after.left)]
            if column := min(beside, key=lambda column: _distance(part, column), default=None):
                free.remove(column)
                column.left, column.right = min(column.left, part.left), max(column.right, part.right)
            else:
                columns.append(replace(part))
    columns.sort(key=lambda column: column.left)
    names: list[list[str]] = [[] for _ in columns]
    for row in reversed(header):
        for part, reach in reversed(list(zip(row, _reaches(row, columns, names), strict=True))):
            for at in reach:
                names[at].insert(0, part.text)
    return names


def _reaches(row: Row, columns: list[Line], below: list[list[str]]) -> list[list[int]]:
    """The columns of each name. Years, and names that repeat, are shared out among the names above them."""
    reaches = [
        [at for at, column in enumerate(columns) if overlap(part, column)] or [_column_of(part, columns)]
        for part in row
    ]
    vague = [
        at for at, name in enumerate(below) if at and name and (below.count(name) > 1 or any(map(YEAR.search, name)))
    ]
    over = [at for at, reach in enumerate(reaches) if vague and reach[-1] >= vague[0] and reach[0] <= vague[-1]]
    if not over:
        return reaches
    share, rest = divmod(len(vague), len(over))
    groups = [vague[at * share : (at + 1) * share] for at in range(len(over))]
    if rest or not all(set(group) & set(reaches[at]) for at, group in zip(over, groups, strict=True)):
        middles = {at: row[at].left + row[at].right for at in over}
        nearest = {c: min(over, key=lambda at: abs(middles[at] - columns[c].left - columns[c].right)) for c in vague}
        groups = [[column for column in vague if nearest[column] == at] for at in over]
    for at, group in zip(over, groups, strict=True):
        # A name that is off their centre is not theirs, unless they need it to be told apart.
        left, right = (columns[group[0]].left, columns[group[-1]].right) if group else (0, 0)
        is_central = abs(row[at].left + row[at].right - left - right) < 0.4 * (right - left)
        if is_central or (len(over) > 1 and all(below.count(below[column]) > 1 for column in group)):
            reaches[at] = sorted({*reaches[at], *group})
    return reaches


def _records(rows: list[_Placed], width: int) -> list[_Placed]:
    """The lines of wrapped cells lie closer than rows do. Where they do not, the words must tell."""
    gaps = [(row[0][1].y - above[0][1].y) / row[0][1].size for above, row in pairwise(rows)]
    widest = 1.12 * max(1.15, min(gaps, default=0))
    groups = [[rows[0]]]
    for gap, row in zip(gaps, rows[1:], strict=True):
        if gap > widest:
            groups.append([])
        groups[-1].append(row)
    records: list[_Placed] = []
    for group in groups:
        if len(groups) > 1 and _is_one_record(group):
            records.append([cell for row in group for cell in row])
            continue
        records.append(list(group[0]))
        for row in group[1:]:
            if _goes_on(records[-1], row, width):
                records[-1] += row
            else:
                records.append(list(row))
    return records


def _is_one_record(rows: list[_Placed]) -> bool:
    """Not if two figures share a column, or two of the lines could each open a row."""
    figures = [at for row in rows for at, part in row if at and is_figure(part.text)]
    lines = [[part for _, part in row] for row in rows if len(row) > 1 and row[0][0] == 0]
    fullest = max(map(len, rows))
    openings = sum(
        not any(part.text[:1].islower() for part in line) if len(line) == fullest else has_figures(line)
        for line in lines
    )
    return len(figures) == len(set(figures)) and openings < 2 and sum(map(has_figures, lines)) < 2 and len(lines) < 8


def _goes_on(record: _Placed, row: _Placed, width: int) -> bool:
    above = dict(record)
    pairs = [(above[at].text, part.text) for at, part in row if at in above]
    if any(at and at in above and is_figure(part.text) for at, part in row) or len(row) == len(above) == width:
        return False
    if row[0][1].y - record[-1][1].y < 0.9 * row[0][1].size or (row[0][0] and pairs and len(row) < width - 1):
        return True
    return bool(pairs) and all(
        " " in start and (rest[:1].islower() or _UNFINISHED.search(start)) for start, rest in pairs
    )
