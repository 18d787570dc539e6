"""Keeping a spreadsheet from running the text of a CSV file as a formula."""

import re

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A signed amount, as in -1,200.50, +5% or -$3, has nothing to work out. Nor has a dash that stands for no value.
_HARMLESS = re.compile(r" *([+-][$€£¥]?[.,]?\d[\d.,' \xa0\u202f]*([eE][+-]?\d+)?[%$€£¥]?|-+|\+) *")


def never_a_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text
