"""Which rows name columns, and which are titles or notes."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, repeat

from ods_agent.sources.formats.sheets.grid import LEFT_OUT, Grid
from ods_agent.sources.formats.sheets.tables.rows import (
    NEARBY,
    NUMBER,
    Numbered,
    Row,
    Texts,
    has_digit,
    is_lone,
    is_names,
    is_period,
    mostly_numbers,
    shape,
    start,
    width,
)

_TALLEST = 4  # rows of one header
# What people write where they have no number.
_NO_NUMBER = re.compile(
    r"(?i)(n\.?/?a\.?|n\.?d\.?|tb[acd]|none|nil|null|nan|unknown|pending|missing|free|closed|cancell?ed|waived|varies"
    r"|various|unavailable|unlimited|included|discontinued|sold out|yes|no|(not|see|on|to be|awaiting|out of) .*"
    r"|[#<>~].+|\W+|无|暂无|[待未不].{1,2})"
)


def split_at_headers(grid: Grid, merged: set[int], reaching: set[int]) -> Iterator[list[Row]]:
    """A table may start at the top, after an empty row, or after a row with one cell. It goes on until the next."""
    numbers, rows, plain = list(grid.rows), list(grid.rows.values()), grid.extras.plain_rows
    table: list[Row] = []
    header: Texts = []
    above: list[Texts] = []  # the rows of the present table
    lones = list(map(is_lone, rows))
    # Only at these rows can anything but an entry stand.
    turns = [at for at in range(1, len(rows)) if lones[at] or lones[at - 1] or numbers[at] > numbers[at - 1] + 1]
    turns.append(len(rows))
    at, is_header_bold, was_lone = 0, False, False
    while at < len(rows):
        number, cells = numbers[at], rows[at]
        after_gap, lone = not at or number > numbers[at - 1] + 1, lones[at]
        if not (after_gap or lone or was_lone):
            end = turns[bisect_right(turns, at)]
            above += rows[at:end]
            table += map(Row._make, zip(repeat("row"), numbers[at:end], rows[at:end], repeat(""), repeat(())))
            at = end
            continue
        opening = _opening([(row, grid.rows[row]) for row in numbers[at : at + NEARBY]])
        *notes, (header_number, names) = opening
        below = rows[at + len(opening) : at + len(opening) + 2]
        is_bold = bool(plain) and header_number not in plain
        if not (below and is_names(names)):
            starts = False
        elif not (header or above) or names == header or (is_header_bold and is_bold and LEFT_OUT not in names):
            starts = True
        elif not above:
            starts = bool(notes) and shape(names) != shape(header)
        else:
            starts = _starts_table(names, below[0], header, above[-NEARBY:], bool(notes), plainer=is_header_bold)
        if starts:
            at, lines = at + len(opening), [header_number]
            if _has_groups(names, below, is_merged=header_number in merged) or _is_units(below[0], below[-1]):
                names, lines, at = _under(names, below[0]), [*lines, numbers[at]], at + 1
            elif notes and notes[-1][0] + 1 == header_number and _are_groups(notes[-1][1], names):
                names, lines = _under(_spread(notes.pop()[1]), names), [header_number - 1, *lines]
            while notes and notes[-1][0] + 1 == lines[0] and _is_tied(grid, lines[0] - 1, merged, reaching):
                names, lines = _under(notes.pop()[1], names), [lines[0] - 1, *lines]
            while len(lines) < _TALLEST and _is_tied(grid, lines[-1], merged, reaching):
                names, lines, at = _under(names, rows[at]), [*lines, numbers[at]], at + 1
            # Between two tables, what stands above an empty row is a note on the first.
            tops = [row for row, _ in notes if row - 1 not in grid.rows] or [number]
            title = tops[-1 if above else 0]
            table += [Row("note", row, note) for row, note in notes if row < title]
            yield table
            table = [Row("title" if n == title and is_lone(c) else "note", n, c) for n, c in notes if n >= title]
            table.append(Row("header", header_number, names, lines=lines))
            header, above, is_header_bold, was_lone = names, [], is_bold, False
            continue
        at, was_lone = at + 1, lone
        stands_apart = lone and (after_gap or not header or width(cells) > 1 or table[-1].kind != "row")
        if stands_apart and not NUMBER.fullmatch(max(cells)):
            table.append(Row("note", number, cells))
        else:
            above.append(cells)
            table.append(Row("row", number, cells))
    yield table


def _opening(rows: list[Numbered]) -> list[Numbered]:
    """The rows up to the first that is about as wide as those below it."""
    widths: list[int] = []
    for at, (number, cells) in enumerate(rows):
        if len(widths) > 1 and number > rows[at - 1][0] + 1:
            break
        if not is_lone(cells):
            widths.append(width(cells))
    usual = min(sorted(widths)[-2:], default=0)  # not the widest, which may have a remark in its margin
    for at, ((_, cells), (_, below)) in enumerate(pairwise(rows)):
        wide = width(cells) + (start(below) < start(cells))  # an empty corner counts
        if not is_lone(cells) and (wide >= usual or wide > max(2, usual * 0.6)):
            return rows[: at + 1]
    return rows[:1]


def _starts_table(
    names: Texts, below: Texts, header: Texts, above: list[Texts], titled: bool, *, plainer: bool
) -> bool:
    """As against a row of the present table that happens to hold only words. `plainer` is than the last header."""
    over_numbers: list[tuple[str, str]] = []
    has_changed = is_like_a_row = False
    for at, name in enumerate(names):
        column, old = [cells[at] for cells in above if cells[at]], header[at] if header else ""
        if not name or name == LEFT_OUT:
            continue
        if name in column:
            is_like_a_row = True
        elif not column:
            has_changed |= bool(below[at]) and not old
        elif is_period(name):
            has_changed |= titled and not any(map(is_period, column))
            is_like_a_row |= any(map(is_period, column))
        elif mostly_numbers(column):
            over_numbers.append((name, old))
        else:
            has_changed |= bool(NUMBER.fullmatch(below[at])) and not any(map(NUMBER.fullmatch, column))
            is_like_a_row |= has_digit(name) and not has_digit(old) and all(map(has_digit, column))
    if has_changed:
        return True
    if is_like_a_row or (plainer and shape(names) == shape(header)):
        return False
    if over_numbers:
        is_varied = len({name for name, _ in over_numbers}) == len(over_numbers)
        return is_varied and all(_could_replace(name, old) for name, old in over_numbers)
    return titled and shape(names) == shape(below) and all(shape(names) != shape(cells) for cells in above)


def _could_replace(name: str, old: str) -> bool:
    """Whether it names a column of numbers, as `old` does, and does not just stand in for one of them."""
    if _NO_NUMBER.fullmatch(name) or name[0].isdigit():
        return False
    return not (name.islower() and old[:1].isupper()) and len(name.split()) <= len(old.split()) + 2


def _has_groups(names: Texts, below: list[list[str]], *, is_merged: bool) -> bool:
    """Whether a name that stands twice is that of a group, whose columns the next row names."""
    pairs = [at for at, (left, right) in enumerate(pairwise(names)) if left and left == right]
    parts, grouped = below[0], {*pairs, *(at + 1 for at in pairs)}
    if not pairs or not is_names(parts) or all(parts[at] == parts[at + 1] for at in pairs):
        return False
    others = [(name, parts[at]) for at, name in enumerate(names) if at not in grouped and (name or parts[at])]
    is_named_once = all(not name or part in ("", name) for name, part in others)
    is_over_numbers = len(below) > 1 and mostly_numbers([below[1][at] for at in grouped])
    if is_named_once:
        return bool(others) or is_merged or is_over_numbers
    return is_merged and is_over_numbers


def _are_groups(groups: Texts, names: Texts) -> bool:
    """Whether the row above a header tells apart the names that it repeats, or names runs of its columns."""
    if is_lone(groups) or _has_repeats(_under(_spread(groups), names)):
        return False
    runs = Counter(group for group, name in zip(_spread(groups), names, strict=True) if group and name)
    return _has_repeats(names) or (len(runs) > 1 and min(runs.values()) > 1)


def _is_tied(grid: Grid, row: int, merged: set[int], reaching: set[int]) -> bool:
    """To the next row, by a cell that reaches down, or by groups when no other name has anything new below."""
    cells, below = grid.rows[row], grid.rows.get(row + 1)
    if not below or not is_names(below) or (is_lone(cells) and cells[0]):
        return False
    groups = {cell for cell, right in pairwise(cells) if cell == right}
    pairs = ((cell, under) for cell, under in zip(cells, below, strict=True) if cell and cell not in groups)
    return row in reaching or (row in merged and all(under in ("", cell) for cell, under in pairs))


def _under(groups: Texts, names: Texts) -> list[str]:
    """A header of two rows as one: 2024 over Q1 and Q2 makes 2024 Q1 and 2024 Q2."""
    pairs = zip(groups, names, strict=True)
    return [group if f" {group}".endswith(f" {name}") else f"{group} {name}".strip() for group, name in pairs]


def _spread(groups: Texts) -> list[str]:
    """CSV has no merged cells: a group's name stands over its first column only."""
    spread = [""]
    for group in groups:
        spread.append(group or spread[-1])
    return spread[1:]


def _is_units(cells: Texts, below: Texts) -> bool:
    """No number and no name of its own, and words only over numbers."""
    over = [under for cell, under in zip(cells, below, strict=True) if cell]
    has_words = LEFT_OUT not in cells and not has_digit("".join(cells))
    return has_words and all(map(NUMBER.fullmatch, over)) and not cells[start(below)]


def _has_repeats(names: Texts) -> bool:
    return len(set(names) - {""}) < width(names)
