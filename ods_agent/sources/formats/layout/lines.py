"""Lines of a page, in the order in which they are read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ods_agent.core.text import columns, one_line
from ods_agent.language.sentences import ends_sentence

_CELL_GAP = 1.0  # in font sizes
_SENTENCE_GAP = 2.5  # justified text stretches most after a full stop
_NARROWEST_COLUMN = 18  # in characters


@dataclass(slots=True)
class Line:
    """Words with no wide gap between them; after `rows_of`, all that stands side by side in one column."""

    text: str
    left: float
    right: float
    y: float  # downwards
    size: float
    cells: Sequence[str] = ()
    stands_alone: bool = False  # a form's label with its entry
    parts: Sequence["Line"] = ()  # what `rows_of` made it of, if of more than itself
    grid: "LineGrid | None" = None  # if it stands for a whole table

    def is_level_with(self, other: "Line") -> bool:
        return abs(self.y - other.y) < 0.5 * max(self.size, other.size)


@dataclass
class LineGrid:
    """A table. Each name and each cell is given as its lines."""

    columns: list[Line]  # where they stand
    names: list[list[str]]
    rows: list[list[list[str]]]


def by_height(lines: list[Line]) -> list[list[Line]]:
    """From the top, those that stand level, in whatever order they were written."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if not rows or not line.is_level_with(rows[-1][0]):
            rows.append([])
        rows[-1].append(line)
    return rows


def rows_of(lines: list[Line]) -> list[Line]:
    return list(map(_joined, _level(lines)))


def _level(lines: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in lines:
        if (
            rows
            and line.is_level_with(rows[-1][-1])
            and line.left > rows[-1][-1].left
            and not rows[-1][-1].stands_alone
        ):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _joined(row: list[Line]) -> Line:
    if len(row) == 1:
        row[0].text = one_line(row[0].text)
        row[0].cells = (row[0].text,)
        return row[0]
    cells = [[row[0].text]]
    for before, line in pairwise(row):
        widest_space = _SENTENCE_GAP if ends_sentence(before.text) else _CELL_GAP
        if line.left - before.right > widest_space * line.size:
            cells.append([])
        cells[-1].append(line.text)
    texts = [one_line("\n".join(cell)) for cell in cells]
    main = max(row, key=lambda line: len(line.text))
    return Line(" ".join(texts), row[0].left, row[-1].right, main.y, main.size, texts, row[-1].stands_alone, row)


def in_reading_order(lines: list[Line], depth: int = 4) -> list[Line]:
    """A file's own order is nearly always right. It is changed only where it runs across columns of prose."""
    starts = Counter(
        round(line.left / line.size) * line.size for line in lines if columns(line.text) >= _NARROWEST_COLUMN
    )
    for start in sorted(start for start, _ in starts.most_common(8)) if depth else ():
        gutter = start - 0.6 * lines[len(lines) // 2].size
        ordered = []
        for _, group in groupby(lines, lambda line: line.left < gutter < line.right):  # noqa: B023 (used at once)
            ordered += _one_after_the_other(list(group), gutter, depth)
        lines = ordered
    return lines


def _one_after_the_other(lines: list[Line], gutter: float, depth: int) -> list[Line]:
    if (crossings := sum(before.left < gutter <= line.left for before, line in pairwise(lines))) < 2:
        return lines
    left = [line for line in lines if line.left < gutter]
    right = [line for line in lines if line.left >= gutter]
    # A table whose cells wrap is written cell by cell, and so crosses less often.
    if crossings < 0.7 * min(len(_level(left)), len(_level(right))) or not is_prose(left):
        return lines
    right = in_reading_order(right, depth - 1) if len(right) > 1.5 * len(_level(right)) else right
    return left + right if is_prose(right) else lines


def is_prose(lines: list[Line]) -> bool:
    """Whether many lines are full and run on into the next, which those of a table's column do not."""
    if sum(line.text[:1].isalpha() and not line.text[:1].isupper() for line in lines) < 0.4 * (len(_level(lines)) - 1):
        return False  # as below, but sooner
    rows = rows_of(lines)
    widest = max(row.right - row.left for row in rows)
    running = sum(
        row.right - row.left > 0.7 * widest
        and columns(row.text) >= _NARROWEST_COLUMN
        and len(row.cells) == 1
        and following.text[:1].isalpha()
        and not following.text[:1].isupper()
        for row, following in pairwise(rows)
    )
    return running >= max(1, 0.4 * (len(rows) - 1))
