"""A cell as a number, however people write one: 1.234,50 €, (1,200), 12%, 3.5万."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ods_agent.language.numbers import SCALES

_MONEY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|[A-Z]{3}(?= ))"
_MONEY_SCALES = {"k": 3, "m": 6, "b": 9}  # without a currency, m is a metre
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "CNY": "¥", "RMB": "¥", "元": "¥"}
_IN_PARTS = re.compile(r"(\d+)(亿|万)(\d{1,4})(万|千)?(?=元?$)")  # as 1亿2000万
_AMOUNT = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<money>{_MONEY})? ?(?P<inner>[-(]?) ?"
    r"(?P<digits>\d[\d,.' ]*(?<=\d)|[.,]\d+)(?P<power>[eE][-+]?\d{1,2})?(?P<closed>\)?) ?"
    r"(?P<scale>万亿|百万|千万|[万亿]|千(?![米克瓦])|(?i:thousand|[mb]illion|trillion|[mb]n|mio|mrd)\b)? ?"
    r"(?P<unit>[%‰$€£¥₹₩₽]|°?[^\W\d_]{1,10}[23]?(?:/[^\W\d_]{1,4})?)? ?(?P<end>[-)]?)"
)
_FOOTNOTE = re.compile(r"(?:\s?(?:\[[^\[\]]{1,30}\]|[*†‡]))+$")
_ORDINAL = ("st", "nd", "rd", "th")
_WITH_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|[' ]\d{3})+|\d*)(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:[.' ]\d{3})+|\d*)(?:,\d+)?")
_AS_ONES = bytes.maketrans(b"23456789", b"11111111")
_NO_DIGITS = bytes(set(range(256)) - set(b"0123456789\n"))
_DASHES = str.maketrans("−–—’", "---'")


class Amount(NamedTuple):
    digits: str  # as written
    sign: int
    power: int  # of ten
    unit: str

    @property
    def marks(self) -> str:
        """The decimal marks with which it can be read."""
        return "." * bool(_WITH_POINT.fullmatch(self.digits)) + "," * bool(_WITH_COMMA.fullmatch(self.digits))

    def exponent(self, mark: str) -> int | None:
        """The power of ten of its last digit, if it can be read with this decimal mark."""
        return self.power - len(self.digits.partition(mark)[2]) if mark in self.marks else None


def amount_in(cell: str) -> Amount | None:
    if re.search(r"\d[¹²³⁰⁴-⁹]", cell):  # a power or a footnote's mark, but no further digit
        return None
    text = cell if cell.isascii() else _IN_PARTS.sub(_in_one, unicodedata.normalize("NFKC", cell).translate(_DASHES))
    if not (found := _AMOUNT.fullmatch(text) or _AMOUNT.fullmatch(_FOOTNOTE.sub("", text))):
        return None
    sign, money, inner, digits, power, closed, scale, unit, end = found.groups("")
    if ("(" in sign + inner) != (")" in closed + end):
        return None
    exponent = int(power[1:] or 0) + SCALES.get(scale.lower(), 0) - {"%": 2, "‰": 3}.get(unit, 0)
    if money and unit.lower() in _MONEY_SCALES:
        exponent, unit = exponent + _MONEY_SCALES[unit.lower()], ""
    units = dict.fromkeys(_SIGNS.get(one.upper(), one) for one in (money, unit) if one and one not in _ORDINAL)
    return Amount(digits, -1 if (sign + inner + end).strip("+") else 1, exponent, " ".join(units))


def _in_one(found: re.Match[str]) -> str:
    if not found[4] and len(found[3]) < 4:  # 3万5 is 35,000
        return found[0]
    return str(int(found[1]) * 10 ** SCALES[found[2]] + int(found[3]) * 10 ** SCALES.get(found[4], 0))


def decimal_mark(amounts: Iterable[Amount]) -> str:
    """The one that most of them need; nothing if all can be read either way, as 1,234 can."""
    votes: Counter[str] = Counter()
    for amount, count in Counter(amounts).items():
        votes[amount.marks] += count
    point, comma = votes["."], votes[","]
    return "" if not (point or comma) else "." if point >= comma else ","


def shapes_of(cells: Iterable[str]) -> list[str]:
    """With 1 for every digit but 0. A large column has few shapes, so each can be looked at with care."""
    return "\n".join(cells).encode().translate(_AS_ONES).decode().split("\n")


def forms_of(cells: Sequence[str]) -> tuple[list[Amount | None], list[str]]:
    """For each cell, an amount that is written just like it, and its own digits."""
    shapes = shapes_of(cells)
    regular = {
        shape: amount
        for shape in set(shapes)
        if (amount := amount_in(shape))
        and not _IN_PARTS.search(shape)
        and re.findall(r"\d", amount.digits) == re.findall("[01]", shape)
    }
    forms = list(map(regular.get, shapes))
    digits = "\n".join(cells).encode().translate(None, _NO_DIGITS).decode().split("\n")
    for at, cell in enumerate(cells):
        if not forms[at] and (amount := amount_in(cell)):  # it has other digits too, as 1e5 and 3 m2 have
            forms[at], digits[at] = amount, re.sub(r"\D", "", amount.digits)
    return forms, digits
