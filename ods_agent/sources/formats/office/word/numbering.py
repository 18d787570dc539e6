"""The numbers that Word puts before headings, clauses and items. A file holds only the rules for counting them."""

import re
from typing import NamedTuple

from ods_agent.sources.formats.office.numerals import numeral
from ods_agent.sources.formats.office.packages import Element
from ods_agent.sources.formats.office.word.styles import VAL, W, WordStyles, is_on, settings_of, value, whole_number
from ods_agent.sources.formats.signs import TICKS, drawn, sign_font

_FIRST = {
    "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01",
    "ordinal": "1st", "russianLower": "а", "russianUpper": "А", "decimalEnclosedCircle": "①",
    "decimalEnclosedCircleChinese": "①", "ideographTraditional": "甲", "chineseLegalSimplified": "壹",
    "chineseCounting": "一", "chineseCountingThousand": "一", "japaneseCounting": "一", "taiwaneseCounting": "一",
    "taiwaneseCountingThousand": "一", "none": "", "bullet": "",
}  # fmt: skip
_PLACEHOLDER = re.compile(r"%([1-9])")


class _Level(NamedTuple):
    pattern: str = ""  # such as "%1.%2"
    first: str = "1"
    start: int = 1
    restarts_below: int = 9  # an item of a lesser level starts it again
    is_legal: bool = False  # all its numbers are digits
    style: str = ""


class _List(NamedTuple):
    levels: dict[int, _Level]
    counts: dict[int, int]  # shared by the lists of one definition, which continue each other
    restarts: set[int]  # the levels at which this one is yet to start afresh


class Numbering:
    def __init__(self, numbering: Element, styles: WordStyles) -> None:
        self._styles = styles
        self._definitions = {each.get(f"{W}abstractNumId"): each for each in numbering.iterfind(f"{W}abstractNum")}
        self._instances = {each.get(f"{W}numId"): each for each in numbering.iterfind(f"{W}num")}
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = {}

    def count(self, key: str, depth: str | None, style: str) -> tuple[str | None, int]:
        """The label and level of a list's next paragraph. A bullet's label is empty."""
        if key not in self._instances:
            return None, 0
        levels, counts, restarts = self._lists.get(key) or self._lists.setdefault(key, self._list(key))
        at = whole_number(depth) if depth else next((at for at in levels if levels[at].style == style), 0)
        if not (level := levels.get(at)):
            return None, 0
        counts[at] = level.start if at in restarts or at not in counts else counts[at] + 1
        restarts.discard(at)
        for other, rules in levels.items():
            if other < at:
                counts.setdefault(other, rules.start)
            elif other > at and at < rules.restarts_below:
                counts.pop(other, None)

        def written(placeholder: re.Match[str]) -> str:
            shown = levels.get(of := int(placeholder[1]) - 1, _Level())
            return numeral(counts.get(of, shown.start), "1" if level.is_legal and shown.first != "01" else shown.first)

        return _PLACEHOLDER.sub(written, level.pattern).strip(), at

    def _list(self, key: str) -> _List:
        instance = self._instances[key]
        name = value(instance, "abstractNumId")
        if (definition := self._definitions.get(name)) is not None and (style := value(definition, "numStyleLink")):
            name = value(self._instances.get(self._styles.settings(style).get("numId"), instance), "abstractNumId")
        found = [*self._definitions.get(name, instance).iterfind(f"{W}lvl"), *instance.iterfind(f"*/{W}lvl")]
        levels = {at: _level(level) for level in found if 0 <= (at := whole_number(level.get(f"{W}ilvl"))) < 9}
        restarts = set()
        for override in instance.iterfind(f"{W}lvlOverride"):
            if (start := value(override, "startOverride")) and (at := whole_number(override.get(f"{W}ilvl"))) in levels:
                levels[at] = levels[at]._replace(start=whole_number(start))
                restarts.add(at)
        return _List(levels, self._counts.setdefault(name, {}), restarts)


def _level(level: Element) -> _Level:
    numerals = [found.get(VAL, "") for found in level.iter(f"{W}numFmt")] or ["decimal"]
    pattern = value(level, "lvlText")[:100]
    if numerals[-1] == "bullet":  # only a box or a tick says something
        font = sign_font(settings_of(level.find(f"{W}rPr")).get("rFonts"))
        pattern = sign if (sign := drawn(pattern, font) if font else pattern) in TICKS else ""
    return _Level(
        pattern,
        _FIRST.get(numerals[-1], "1"),
        whole_number(value(level, "start")),
        whole_number(value(level, "lvlRestart"), 9),
        is_on(level, "isLgl"),
        value(level, "pStyle"),
    )
