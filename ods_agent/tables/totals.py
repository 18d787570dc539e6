"""Telling the rows that sum up others. "Total" may also be a company or a film, so the figures have a say."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, compress, count, islice

from ods_agent.core.text import shorten
from ods_agent.language import pattern
from ods_agent.tables.amounts import shapes_of
from ods_agent.tables.columns import Column, Remark

_NAMES_A_TOTAL = pattern("(?i)<<total>>")
_ONLY_THAT = pattern(r"(?i)\W*(?:<<total>>|<<mean>>)\W*")
_FARTHEST = 2_000  # rows that a subtotal may sum up; a grand total has no such limit
_MOST_UNNAMED = 200  # rows that are tried
_LEAST_UNLIKELY = 20  # a smaller figure is too easily a sum by chance


def total_rows(columns: Sequence[Column]) -> tuple[set[int], list[Remark]]:
    """And what a reader should be told: which rows were taken for totals with no plain label, or not despite one."""
    figures = [column for column in columns if column.kind in ("integer", "real")]
    words = [column for column in columns if column.kind in ("text", "date")]
    labels: dict[int, Column] = {}
    for column in reversed(columns[:4] if figures else []):  # a label may stand under a column of dates or numbers
        if named := _named(column):
            labels |= dict.fromkeys(compress(count(), map(named.__contains__, column.shown)), column)
    last = len(columns[0].shown) - 1
    blank = compress(count(), map(operator.not_, words[-1].shown)) if words and figures else iter(())
    unnamed = [at for at in islice(blank, _MOST_UNNAMED) if not any(column.shown[at] for column in words)]
    totals: set[int] = set()
    guessed, refused = [], []
    for at in sorted({*labels, *unnamed, last}):
        label = labels[at].shown[at] if at in labels else next((c.shown[at] for c in columns if c.shown[at]), "")
        filled = [column for column in figures if column.values[at]]
        if at not in labels:
            is_unlikely = (
                at in unnamed or len(filled) > 1 or any(abs(_figure(c, at)) >= _LEAST_UNLIKELY for c in filled)
            )
            fewest = 2 if at in unnamed else max(3, last - len(totals))  # a last row must sum up all
            is_total = bool(words and filled) and is_unlikely and all(_sums_up(c, at, totals, fewest) for c in filled)
        elif _is_plainly_one(at, labels, words):
            totals.add(at)
            continue
        else:
            fewest = 1 if len(labels) > 1 else 2
            is_total = any(_sums_up(column, at, totals, fewest, or_below=True) for column in filled)
            refused += [] if is_total or not filled else [label]
        if is_total:
            totals.add(at)
            guessed.append(label)
    told = {"taken_for_totals": guessed, "not_taken_for_totals": refused}
    return totals, [(phrase, (shorten("; ".join(rows), 120),)) for phrase, rows in told.items() if rows]


def _is_plainly_one(at: int, labels: Mapping[int, Column], words: Sequence[Column]) -> bool:
    """By its label, and by having no other words or standing last."""
    label, others = labels[at].shown[at], [column for column in words if column is not labels[at] and column.name]
    if len(others) > 1 and not any(column.shown[at] for column in others):
        return True
    lacks_words = any(not column.shown[at] or column.shown[at] == label for column in others)
    is_last = all(row in labels for row in range(at, len(labels[at].shown)))
    return bool(_ONLY_THAT.fullmatch(label)) and (lacks_words or is_last or at + 1 in labels)


def _figure(column: Column, at: int) -> float:
    return value if isinstance(value := column.values[at], int | float) else 0


def _named(column: Column) -> set[str]:
    pairs = zip(column.shown, column.values, strict=True)
    cells = [cell for cell, value in pairs if (value is None or column.kind == "text") and len(cell) < 80]
    shapes = shapes_of(cells)
    named = {shape for shape in set(shapes) if _NAMES_A_TOTAL.search(shape) or _ONLY_THAT.fullmatch(shape)}
    return set(compress(cells, map(named.__contains__, shapes)))


def _sums_up(column: Column, at: int, totals: set[int], fewest: int, *, or_below: bool = False) -> bool:
    """Whether its figure is the sum of some rows next to it, or of all the others. Each of them may be rounded."""
    figure, size = _figure(column, at), len(column.values)

    def figures_in(rows: range) -> list[float]:
        return [_figure(column, row) for row in rows if row not in totals and row != at]

    step = 10.0 ** -len(re.sub(r"^[^.]*\.?|0*$", "", repr(figure)))
    near = min(step, abs(figure) / 200) + abs(figure) * 1e-9
    runs = [range(at - 1, max(-1, at - _FARTHEST), -1), range(at + 1, min(size, at + _FARTHEST) * or_below)]
    sums = [total for run in runs for total in islice(accumulate(figures_in(run)), fewest - 1, None)]
    if size > _FARTHEST and (at == 0 or at >= size - 3):
        sums.append(math.fsum(figures_in(range(size))))
    return any(abs(total - figure) <= near for total in sums)
