"""The text of a cell, by the same rules for every kind of workbook."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ods_agent.core.records import Omission
from ods_agent.sources.formats.sheets.grid import LEFT_OUT, Cell, Extras, Grid, grid_of
from ods_agent.sources.formats.sheets.numbers import in_full, shown, shown_text
from ods_agent.sources.formats.signs import LOWERED, RAISED, UNKNOWN, drawn, spelled

_SHIFTS = {0: "{}", 1: RAISED, -1: LOWERED}
_SHOWS_NOTHING = re.compile(r'[" ]*;[;" ]*')
_MARGIN_PART = re.compile(r"(?<!&)&[LCR]")
_MARGIN_CODE = re.compile(r'&(?:(&)|"[^"]*"|K[\w+-]{6}|\d+|.)')


class Look(NamedTuple):
    code: str = "General"
    bold: bool = False
    struck: bool = False
    shift: int = 0  # 1 if it is raised, -1 if lowered
    signs: str = ""  # its font, if that draws signs in place of letters


Run = tuple[str, Look]


@dataclass
class Cells:
    """Writes the cells of one workbook as they are to be quoted, and counts what it leaves out.

    The readers make every cell through it, so a subclass can keep what is stored instead.
    """

    from_1904: bool = False
    in_full: bool = False  # numbers with all their digits, and dates in ISO form
    left_out: Counter[Omission] = field(default_factory=Counter)

    def value(self, value: str | float, look: Look) -> str:
        if isinstance(value, bool):
            value = str(value).upper()
        if value != "":
            if look.struck:
                return self.omit("deleted_text")
            if _SHOWS_NOTHING.fullmatch(look.code) and (look.code.count(";") > 2 or not isinstance(value, str)):
                return self.omit("hidden_text")
        if not isinstance(value, str):
            return (in_full if self.in_full else shown)(value, look.code, from_1904=self.from_1904)
        if look.signs:
            value = drawn(value, look.signs)
            self.left_out["character"] += value.count(UNKNOWN)
        return shown_text(value, look.code) if '"' in look.code and value else value

    def rich(self, runs: Iterable[Run], code: str = "General") -> str:
        text, dropped = "", False
        for struck, group in groupby((run for run in runs if run[0]), lambda run: run[1].struck):
            if struck:
                self.omit("deleted_text")
                text, dropped = f"{text} ", True  # or the digits on either side would join
            else:
                text += "".join(_SHIFTS[look.shift].format(self.value(t, Look(signs=look.signs))) for t, look in group)
        return LEFT_OUT if dropped and not text.strip() else self.value(spelled(text), Look(code))

    def typed(self, text: str, kind: str, stored: str) -> str:
        """A cell whose file holds its text beside its value. `kind` is one of ODS, such as float or date."""
        return text

    def unsaved(self, formula: str) -> str:
        return self.omit("formula")

    def grid(self, name: str, cells: Iterable[Cell], extras: Extras) -> Grid:
        return grid_of(name, cells, extras)

    def omit(self, kind: Omission) -> str:
        self.left_out[kind] += 1
        return LEFT_OUT


def margin_texts(code: str) -> Iterator[str]:
    """What Excel prints in a page's header or footer, less the page number."""
    for part in _MARGIN_PART.split(code):
        if "&P" not in part.replace("&&", "") and (text := _MARGIN_CODE.sub(r"\1", part).strip()):
            yield text
