"""A table on its way into a spreadsheet, and as CSV."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

MOST_DIGITS = 15  # that Excel keeps of a number
# The columns of one field of an item: what follows the field's name, and their widths.
FIELD_COLUMNS = {"": 24, "_source": 32, "_quote": 56, "_status": 36, "_place": 14}
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")  # 007 is a code
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A signed amount, as in -1,200.50, +5% or -$3, has nothing to work out. Nor has a dash that stands for no value.
_HARMLESS = re.compile(r" *([+-][$€£¥]?[.,]?\d[\d.,' \xa0\u202f]*([eE][+-]?\d+)?[%$€£¥]?|-+|\+) *")


class Shown(str):
    """A cell that is more than its text. It is the text that its sheet shows, and a workbook gets its value."""

    __slots__ = ("number_format", "value")
    value: float | str  # a date is a number with a date's format; text is a formula that has no saved value
    number_format: str

    def __new__(cls, text: str, value: float | str, number_format: str) -> "Shown":
        shown = super().__new__(cls, text)
        shown.value, shown.number_format = value, number_format
        return shown

    def __bool__(self) -> bool:
        """The cell is not empty, even if it shows nothing."""
        return True


@dataclass(frozen=True)
class GridRow:
    values: Sequence[float | str | None]
    links: Mapping[int, str] = field(default_factory=dict)  # by column, from 0
    doubtful: Sequence[int] = ()


@dataclass(frozen=True)
class Grid:
    name: str
    columns: list[tuple[str, int]]  # each with its width
    rows: Iterable[GridRow]


def number_in(text: str) -> str:
    """A plain number that a cell can hold, with as many decimals as it was written with. Any other text stays text."""
    found = _PLAIN_NUMBER.fullmatch(text)
    if not found or sum(map(str.isdigit, text)) > MOST_DIGITS:
        return text
    return Shown(text, float(text), f"0.{'0' * len(found[1])}") if found[1] else Shown(text, int(text), "0")


def write_csv(file: BinaryIO, rows: Iterable[Iterable[str]], delimiter: str = ",") -> None:
    """Excel takes a file for UTF-8 only if it starts with the mark."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "replace"), delimiter=delimiter)
    writer.writerows(map(_never_a_formula, row) for row in rows)


def _never_a_formula(text: str) -> str:
    """Or a spreadsheet would run it."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text
