"""reStructuredText's four kinds of table. Each writes its rows into the outline, on the lines where they begin."""

import csv
import re
from itertools import pairwise

from ods_agent.core.text import one_line
from ods_agent.sources.formats.rst_inline import plain

_TOP = re.compile(r"\+[-=+]+\+|=+( +=+)+")
_LISTED_CELL = re.compile(r"( *(?:[*+-] +)?)[*+-](?: +|$)")


def is_table_top(line: str) -> bool:
    return bool(_TOP.fullmatch(line))


def listed_table(kind: str, lines: list[str], outline: list[str], body: range, options: dict[str, str]) -> None:
    rows = (
        _listed_rows(lines, body) if kind == "list-table" else _separated_rows(lines, body, options.get("delim", ","))
    )
    if "header" in options:  # it takes the line of the last option, and its rule the blank one
        outline[body.start - 1 : body.start + 1] = [
            _row(next(csv.reader([options["header"]], skipinitialspace=True))),
            "| --- |",
        ]
    for number, cells in rows.items():
        outline[number] = _row(cells)
    if rows and options.get("header-rows", "0") != "0":
        first = min(rows)
        above = first - (first + 1 in rows)  # with no line free below it, the header moves up
        outline[above : above + 2] = [_row(rows[first]), "| --- |"]


def _listed_rows(lines: list[str], body: range) -> dict[int, list[str]]:
    rows: dict[int, list[str]] = {}
    cells, column = [""], 0
    for number in body:
        line = lines[number]
        bullet = _LISTED_CELL.match(line)
        if bullet and bullet[1].strip() and (not rows or len(bullet[1]) == column):
            cells = rows[number] = [line[bullet.end() :]]
            column = len(bullet[1])
        elif bullet and len(bullet[1]) == column:
            cells.append(line[bullet.end() :])
        elif rows:
            cells[-1] += f" {line}"
        elif line:  # not laid out as we expect, but still text
            cells = rows[number] = [line]
    return rows


def _separated_rows(lines: list[str], body: range, delimiter: str) -> dict[int, list[str]]:
    delimiter = {"space": " ", "tab": " "}.get(delimiter, delimiter[:1] or ",")
    reader = csv.reader((f"{lines[at].strip()}\n" for at in body), delimiter=delimiter, skipinitialspace=True)
    rows, number = {}, body.start
    for cells in reader:
        if cells:
            rows[number] = cells
        number = body.start + reader.line_num
    return rows


def _row(cells: list[str]) -> str:
    written = (one_line(plain(cell)).replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(written)} |"


def drawn_table(lines: list[str], outline: list[str], at: int) -> int:
    """A row of several lines moves to its first."""
    is_grid = "+" in lines[at]
    starts = [found.start() for found in re.finditer(r"\+(?!$)" if is_grid else "=+", lines[at])]
    rows: dict[int, list[str]] = {}
    end, in_row = at + 1, False
    while lines[end] or (not is_grid and not _is_border(lines[end - 1]) and any(lines[end : end + 2])):
        line = lines[end]
        if _is_border(line):
            in_row = False
            if "=" in line and lines[end + 1] and rows:
                outline[max(rows) + 1] = "| --- |"
        elif line:
            cells = line.strip("| ").split(" | ") if is_grid and not line.isascii() else _cut(line, starts, is_grid)
            if in_row and (is_grid or not cells[0]):
                last = next(reversed(rows))
                rows[last] = [f"{above} {cell}" for above, cell in zip(rows[last], cells + [""] * 99, strict=False)]
            else:
                rows[end], in_row = cells, True
        end += 1
    for number, cells in rows.items():
        outline[number] = " " * starts[0] + _row(cells)
    return end


def _cut(line: str, starts: list[int], is_grid: bool) -> list[str]:
    """A cell that spans columns stays whole, in the first of them."""
    walls = [
        starts[0],
        *(at for at in starts[1:] if (line[at : at + 1] == "|" if is_grid else line[at - 1 : at] == " ")),
    ]
    cells = {start: line[start:end].strip("| ") for start, end in pairwise([*walls, len(line)])}
    return [cells.get(start, "") for start in starts]


def _is_border(line: str) -> bool:
    return bool(re.fullmatch(r" *[+=-]{2}[+= -]*", line))
