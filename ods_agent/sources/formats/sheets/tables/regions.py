"""Tables that stand side by side, told from one table with an empty column in it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from ods_agent.sources.formats.sheets.grid import Grid
from ods_agent.sources.formats.sheets.tables.rows import NEARBY, Numbered, is_lone, mostly_numbers, start, width

_MOST_TITLES = 3


def regions_of(grid: Grid) -> Iterator[Grid]:
    """Parts of the grid in reading order, in each of which tables stand only above one another."""
    breaks = [at for at, (before, number) in enumerate(pairwise([-2, *grid.rows])) if number > before + 1]
    if len(breaks) == 1 and not _gaps(grid.rows.values(), grid.columns):  # as programs write them
        yield grid
        return
    rows, done = list(grid.rows.items()), 0
    for (above, top), (_, end) in pairwise(pairwise([0, *breaks, len(rows)])):
        if top < done or not (gaps := _gaps_between_tables(rows[top:end], grid.columns)):
            continue
        if done <= above and top - above <= _MOST_TITLES and all(_are_titles(row[1], gaps) for row in rows[above:top]):
            top = above
        while end < len(rows) and not any(any(rows[end][1][gap.start : gap.stop]) for gap in gaps):
            end += 1
        yield replace(grid, rows=dict(rows[done:top]))
        for left, right in pairwise([0, *(gap.stop for gap in gaps), len(grid.columns)]):
            part = _cut(rows[top:end], left, right)
            if is_lone(first := rows[top][1]) and start(first) < left and not is_lone(part[0][1]):  # one title for all
                part.insert(0, (rows[top][0], [max(first)] + [""] * (right - left - 1)))
            yield replace(grid, rows=dict(part), columns=grid.columns[left:right])
        done = end
    yield replace(grid, rows=dict(rows[done:])) if done else grid


def _gaps(band: Collection[list[str]], columns: list[int]) -> list[range]:
    """Places that are empty in these adjacent rows. A column that is empty throughout has no place, so its gap none."""
    if len(band) < 2 or len(columns) < 4:
        return []
    used = [at for at in range(len(columns)) if any(cells[at] and not is_lone(cells) for cells in band)]
    return [range(left + 1, right) for left, right in pairwise(used) if columns[right] > columns[left] + 1]


def _gaps_between_tables(band: list[Numbered], columns: list[int]) -> list[range]:
    gaps = _gaps([cells for _, cells in band], columns)
    edges = [0, *(gap.stop for gap in gaps), len(columns)]
    parts = [_cut(band, left, right) for left, right in pairwise(edges)] if gaps else []
    return [gap for gap, pair in zip(gaps, pairwise(parts), strict=True) if _are_two_tables(*pair)]


def _are_two_tables(left: list[Numbered], right: list[Numbered]) -> bool:
    """Mere further columns hold numbers, or the odd remark, and end where the others do."""
    left, right = ([row for row in side if width(row[1]) > 1 and not is_lone(row[1])] for side in (left, right))
    if len(left) < 2 or len(right) < 2 or len(right) < 0.7 * (right[-1][0] - right[0][0] + 1):
        return False
    keys = [next(filter(None, cells)) for _, cells in right[:NEARBY]]
    same_start = keys[0] == next(filter(None, left[0][1]))
    return same_start or left[-1][0] != right[-1][0] or not mostly_numbers(keys[1:])


def _are_titles(cells: list[str], gaps: list[range]) -> bool:
    edges = [0, *(gap.stop for gap in gaps), len(cells)]
    return all(len(set(cells[left:right]) - {""}) <= 1 for left, right in pairwise(edges))


def _cut(rows: list[Numbered], left: int, right: int) -> list[Numbered]:
    return [(number, part) for number, cells in rows if any(part := cells[left:right])]
