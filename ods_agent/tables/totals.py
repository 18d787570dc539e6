"""Telling the rows that sum up others. "Total" may also be a company or a film, so the figures have a say."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, compress, count

from ods_agent.language import pattern
from ods_agent.tables.amounts import shapes_of
from ods_agent.tables.columns import Column

_NAMES_A_TOTAL = pattern("(?i)<<total>>")
_ONLY_THAT = pattern(r"(?i)\W*(?:<<total>>|<<mean>>)\W*")
_FARTHEST = 2_000  # rows that a subtotal may sum up; a grand total has no such limit
_FEWEST_UNNAMED = 3


def total_rows(columns: Sequence[Column]) -> set[int]:
    figures = [column for column in columns if column.kind in ("integer", "real")]
    if not figures:
        return set()
    words = [column for column in columns if column.kind in ("text", "date")]
    labels: dict[int, Column] = {}
    for column in reversed(columns[:4]):  # a label may stand under a column of dates or numbers
        if named := _named(column):
            labels |= dict.fromkeys(compress(count(), map(named.__contains__, column.shown)), column)
    totals: set[int] = set()
    last = len(columns[0].shown) - 1
    for at in sorted(labels):
        label = labels[at].shown[at]
        others = [column for column in words if column is not labels[at] and column.name]
        lacks_words = any(not column.shown[at] or column.shown[at] == label for column in others)
        is_bare = _ONLY_THAT.fullmatch(label) and (lacks_words or at == last or at + 1 in labels)
        is_set_apart = len(others) > 1 and not any(column.shown[at] for column in others)
        if is_bare or is_set_apart or any(_sums_up(column, at, totals) for column in figures):
            totals.add(at)
    is_unnamed = words and last >= _FEWEST_UNNAMED and not any(column.shown[last] for column in words)
    if is_unnamed and any(_sums_up(column, last, totals) for column in figures):
        totals.add(last)
    return totals


def _named(column: Column) -> set[str]:
    pairs = zip(column.shown, column.values, strict=True)
    cells = [cell for cell, value in pairs if (value is None or value is cell) and len(cell) < 80]
    shapes = shapes_of(cells)
    named = {shape for shape in set(shapes) if _NAMES_A_TOTAL.search(shape) or _ONLY_THAT.fullmatch(shape)}
    return set(compress(cells, map(named.__contains__, shapes)))


def _sums_up(column: Column, at: int, totals: set[int]) -> bool:
    """Whether its figure is the sum of some rows just above it, or of all the others. Each of them may be rounded."""
    figure = column.values[at]
    if not figure or isinstance(figure, str):
        return False

    def figures_in(rows: range) -> list[float]:
        return [value for row in rows if row not in totals and isinstance(value := column.values[row], int | float)]

    step = 10.0 ** -len(re.sub(r"^[^.]*\.?|0*$", "", repr(figure)))
    near = min(step, abs(figure) / 200) + abs(figure) * 1e-9
    sums = list(accumulate(figures_in(range(at - 1, max(-1, at - _FARTHEST), -1))))
    if at == 0 or at >= len(column.values) - 3:
        sums.append(math.fsum(figures_in(range(len(column.values)))) - figure)
    return any(abs(total - figure) <= near for total in sums)
