"""The text of a cell, by the same rules for every kind of workbook."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ods_agent.core.records import Omission
from ods_agent.sources.formats.sheets.grid import LEFT_OUT
from ods_agent.sources.formats.sheets.numbers import shown

_NO_EXPONENT = re.compile(r"\W*|st|nd|rd|th|TM")
_MINUS = str.maketrans("−–‑‐", "----")
_MARGIN_PART = re.compile(r"(?<!&)&[LCR]")
_MARGIN_CODE = re.compile(r'&(?:(&)|"[^"]*"|K[\w+-]{6}|\d+|.)')


class Look(NamedTuple):
    code: str = "General"
    bold: bool = False
    struck: bool = False
    shift: int = 0  # 1 if it is raised, -1 if lowered


Run = tuple[str, Look]


@dataclass
class Cells:
    """Writes the cells of one workbook, and counts what it leaves out."""

    whole: bool = False  # keep even what is crossed out or masked, for a caller that copies the cells
    from_1904: bool = False
    left_out: Counter[Omission] = field(default_factory=Counter)

    def value(self, value: str | float, look: Look) -> str:
        if isinstance(value, bool):
            value = str(value).upper()
        is_text = isinstance(value, str)
        if not self.whole and value != "":
            if look.struck:
                return self.omit("deleted_text")
            if look.code == ";;;" or (look.code in (";", ";;") and not is_text):
                return self.omit("hidden_text")
        return value if isinstance(value, str) else shown(value, look.code, from_1904=self.from_1904)

    def rich(self, runs: Iterable[Run], look: Look = Look()) -> str:  # noqa: B008
        """`look` is the cell's own, which each run has already taken what it inherits from."""
        text, dropped = "", False
        for (struck, shift), group in groupby((run for run in runs if run[0]), lambda run: run[1][2:]):
            part = "".join(words for words, _ in group)
            if struck and not self.whole and part.strip():
                self.omit("deleted_text")
                part, dropped = " ", True  # or the digits on either side would join
            elif shift and part.strip() and text.strip():
                part = _shifted(part, text, is_raised=bool(shift > 0))
            text += part
        return LEFT_OUT if dropped and not text.strip() else self.value(text, Look(look.code))

    def omit(self, kind: Omission) -> str:
        self.left_out[kind] += 1
        return "" if self.whole else LEFT_OUT


def margin_texts(code: str) -> Iterator[str]:
    """What Excel prints in a page's header or footer, less the page number."""
    for part in _MARGIN_PART.split(code):
        if "&P" not in part.replace("&&", "") and (text := _MARGIN_CODE.sub(r"\1", part).strip()):
            yield text


def _shifted(part: str, before: str, *, is_raised: bool) -> str:
    if is_raised:
        return part if _NO_EXPONENT.fullmatch(part.strip()) else f"^{part.lstrip().translate(_MINUS)}"
    return f"_{part}" if before[-1].isdigit() and part[0].isdigit() else part
