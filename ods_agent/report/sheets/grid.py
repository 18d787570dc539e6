"""A table on its way into a spreadsheet."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

MOST_DIGITS = 15  # that Excel keeps of a number
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")  # 007 is a code


@dataclass(frozen=True)
class Formatted:
    value: float | str
    number_format: str

    def __str__(self) -> str:
        decimals = self.number_format.partition(".")[2]
        return self.value if isinstance(self.value, str) else f"{self.value:.{len(decimals)}f}"


@dataclass(frozen=True)
class GridRow:
    values: Sequence[Formatted | float | str | None]
    links: Mapping[int, str] = field(default_factory=dict)  # by column, from 0
    doubtful: Sequence[int] = ()


@dataclass(frozen=True)
class Grid:
    name: str
    columns: list[tuple[str, int]]  # each with its width
    rows: Iterable[GridRow]


def number_in(text: str) -> Formatted | str:
    """A plain number that a cell can hold, with as many decimals as it was written with. Any other text stays text."""
    found = _PLAIN_NUMBER.fullmatch(text)
    if not found or sum(map(str.isdigit, text)) > MOST_DIGITS:
        return text
    return Formatted(float(text), f"0.{'0' * len(found[1])}") if found[1] else Formatted(int(text), "0")
