"""Finding the tables of a page: runs of rows whose parts stand side by side."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median_low

from ods_agent.language.sentences import ends_sentence
from ods_agent.sources.formats.layout.grid import YEAR, Row, grid_of, has_figures, is_figure, overlap
from ods_agent.sources.formats.layout.lines import Line, by_height

_CURRENCY = "$€£¥₹"
_SUFFIX = re.compile(r"[%)]{1,2}")
_TALLEST_CELL = 14  # in font sizes, as are the gaps
_WIDEST_GAP, _PARAGRAPH_GAP, _LINE_GAP = 4, 1.9, 1.5
_LONGEST_FIGURE = 18


def with_tables(rows: list[Line]) -> list[Line]:
    """Each table becomes one line, which has a `grid` and stands where its first part stood."""
    tables: dict[int, Line] = {}  # by the identity of each of its parts
    for flow in _flows(rows):
        for run in _runs(_level(flow)):
            if grid := grid_of([_with_signs(row) for row in run]):
                parts = [part for row in run for part in row]
                table = replace(parts[0], text="", y=parts[-1].y, grid=grid)
                tables |= dict.fromkeys(map(id, parts), table)
    kept: dict[int, Line] = {}
    for row in rows:
        for part in row.parts or (row,):
            line = tables.get(id(part), row)
            kept[id(line)] = line
    return list(kept.values())


def _flows(rows: list[Line]) -> list[list[Line]]:
    """The parts of each column of the page. A table may be written cell by cell, or column by column."""
    flows: list[list[Line]] = []
    for above, row in zip([None, *rows], rows, strict=False):
        if not above or above.y - row.y > _TALLEST_CELL * row.size or row.stands_alone or above.stands_alone:
            flows.append([])
        flows[-1] += row.parts or (row,)
    joined = flows[:1]
    for before, flow in pairwise(flows):
        levels = {round(part.y) for part in before}
        is_level = sum(round(part.y) in levels for part in flow) > 0.8 * len(flow) > 2
        if is_level and median_low(len(part.text) for part in flow) < _LONGEST_FIGURE and _is_one_column(flow):
            joined[-1] += flow
        else:
            joined.append(list(flow))
    return joined


def _is_one_column(flow: list[Line]) -> bool:
    return len(by_height(flow)) > 0.8 * len(flow)


def _level(parts: list[Line]) -> list[Row]:
    return [sorted(row, key=lambda part: part.left) if row[1:] else row for row in by_height(parts)]


def _runs(rows: list[Row]) -> list[list[Row]]:
    divided = [at for at, row in enumerate(rows) if len(row) > 1]
    spans: list[list[int]] = []
    figures: Row = []  # the last row of them in this table
    for at in divided:
        since = rows[spans[-1][1] : at + 1] if spans else []
        if since and not _is_broken(since, figures) and not (spans[-1][0] == spans[-1][1] and _is_caption(since)):
            spans[-1][1] = at
        else:
            spans.append([at, at])
            figures = []
        figures = rows[at] if has_figures(rows[at]) else figures
    runs, taken = [], 0
    for first, last in spans:
        top, bottom = rows[first], rows[last]
        if first == last:
            continue
        edge = min((row[0] for row in rows[first : last + 1]), key=lambda part: part.left)
        while first > taken and _is_name_above(rows[first - 1], rows[first], top, edge):
            first -= 1
        while last + 1 < len(rows) and _is_rest_of_cell(rows[last + 1], rows[last], bottom):
            last += 1
        runs.append(rows[first : last + 1])
        taken = last + 1
    return runs


def _is_broken(rows: list[Row], figures: Row) -> bool:
    """Whether the last of these rows is in another table than the first. Those between have one part each."""
    first, *between, last = rows
    gaps = [(row[0].y - above[0].y) / row[0].size for above, row in pairwise(rows)]
    if max(gaps) > _WIDEST_GAP:
        return True
    for (part,), gap in zip(between, gaps, strict=False):
        is_across = any(part.left < row[0].right and part.right > row[1].left for row in (first, last))
        if (is_across and part.left < min(first[0].right, last[0].right)) or part.size > 1.25 * last[0].size:
            return True
        if gap > _PARAGRAPH_GAP and ends_sentence(part.text):
            return True
    if not figures or has_figures(last):
        return False
    names = [part for part in last[1:] if any(is_figure(cell.text) and overlap(part, cell) for cell in figures[1:])]
    is_apart = max(gaps) > _PARAGRAPH_GAP and (first[0].y - figures[0].y) < _LINE_GAP * first[0].size
    is_new_stub = bool(between) or last[0].left > figures[0].right or last[0].text.startswith("(")
    if names and is_apart and (is_new_stub or max(gaps) > 3):
        return True
    years = [int(year[0]) for part in last[1:] if (year := YEAR.search(part.text))]
    return len(years) > 1 and max(years) - min(years) <= len(years) and (is_new_stub or is_apart)


def _is_caption(rows: list[Row]) -> bool:
    """Whether the first is a line in two parts, such as a title and a date, that stands above the last: the names."""
    first, names = rows[0], rows[-1]
    is_apart = names[0].y - first[0].y > _PARAGRAPH_GAP * names[0].size
    is_flush = abs(first[0].left - names[0].left) < first[0].size
    is_dated = all(YEAR.search(part.text) for part in first) or names[0].text.startswith("(")
    return len(first) == 2 < len(names) and is_apart and is_flush and not (is_dated or has_figures(names))


def _is_name_above(row: Row, below: Row, top: Row, edge: Line) -> bool:
    """A name over several columns, or the first line of a cell that is taller than its neighbours."""
    gap = (below[0].y - row[0].y) / row[0].size
    names = [part for part in top if part.left > edge.right]
    is_over_names = bool(names) and row[0].left > edge.right and row[0].left + row[0].right > 2 * names[0].left
    return len(row) == 1 and (gap < 0.9 or (gap < _PARAGRAPH_GAP and is_over_names and row[0].size < 1.2 * top[0].size))


def _is_rest_of_cell(row: Row, above: Row, bottom: Row) -> bool:
    part = row[0]
    gap = (part.y - above[0].y) / part.size
    if len(row) > 1 or gap > _LINE_GAP or sum(overlap(part, cell) for cell in bottom) > 1:
        return False
    return (
        gap < 0.9
        or part.text[:1].islower()
        or part.left > bottom[0].right
        or part.left == above[0].left > bottom[0].left
    )


def _with_signs(row: Row) -> Row:
    """Accounts set a currency's sign, a closing bracket and a per cent sign in columns of their own."""
    cells: Row = []
    for part in row:
        last = cells[-1] if cells else None
        if last and _SUFFIX.fullmatch(part.text) and is_figure(last.text):
            cells[-1] = replace(last, text=last.text + part.text)
        elif last and last.text[-1:] in _CURRENCY and last.text[-2:-1] in " " and is_figure(part.text):
            cells[-1:] = [replace(last, text=last.text[:-2])] if last.text[:-2] else []
            cells.append(replace(part, text=last.text[-1:] + part.text, left=part.left if last.text[1:] else last.left))
        else:
            cells.append(part)
    return cells
