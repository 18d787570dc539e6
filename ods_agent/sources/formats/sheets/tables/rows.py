"""A row of a table, and what its cells look like."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ods_agent.sources.formats.sheets.grid import LEFT_OUT

NEARBY = 30  # rows
# Or a date, as 5 Mar 2024. A cell that is left out is most often a number too.
NUMBER = re.compile(rf"\W*\d[\W\d]*(?:[^\W\d]{{1,3}}[\W\d]+\d)?|{LEFT_OUT}")
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d?){0,2}|\d\d?[-/. ]\w{1,3}[-/. ]\d{2,4}")

Texts = Sequence[str]
Numbered = tuple[int, list[str]]


class Row(NamedTuple):
    kind: Literal["title", "note", "header", "row"]
    number: int
    cells: list[str]
    section: str = ""  # the label that it stands under
    lines: Sequence[int] = ()  # the rows that a header is made of


def is_period(cell: str) -> bool:
    return bool(_PERIOD.fullmatch(cell))


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def is_names(cells: Texts) -> bool:
    """Columns are named by words, or by years or dates in a row."""
    numbers = [cell for cell in cells if cell != LEFT_OUT and NUMBER.fullmatch(cell)]
    if len(set(cells) - {"", LEFT_OUT}) < 2:
        return False
    if width(cells) == 2 and next(filter(None, cells)).endswith((":", "：")):
        return False
    if not numbers:
        return True
    in_a_row = len(numbers) > 1 or (numbers[0].isdigit() and width(cells) > 2)
    return in_a_row and not NUMBER.fullmatch(cells[0]) and all(map(is_period, numbers))


def is_lone(cells: Texts) -> bool:
    """One text, which may be merged across the row."""
    if len(cells) > 1 and "" != cells[0] != cells[1] != "":  # most rows, and far quicker to see
        return False
    return len(set(cells) - {""}) == 1


def mostly_numbers(cells: Texts) -> bool:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > width(cells) / 2


def width(cells: Texts) -> int:
    return len(cells) - cells.count("")


def shape(cells: Texts) -> list[bool]:
    return list(map(bool, cells))


def start(cells: Texts) -> int:
    return shape(cells).index(True)
