"""A cell as a number, however people write one: 1.234,50 €, (1,200), 12%, 3.5万."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

_MONEY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|[A-Z]{3}(?= ))"
_SCALES = {
    "万": 4,
    "亿": 8,
    "万亿": 12,
    "千": 3,
    "百万": 6,
    "千万": 7,
    "thousand": 3,
    "million": 6,
    "billion": 9,
    "bn": 9,
}
_MONEY_SCALES = {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9}  # without a currency, m is a metre
_AMOUNT = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<money>{_MONEY})? ?(?P<inner>[-(]?) ?"
    r"(?P<digits>\d[\d,.' ]*(?<=\d)|[.,]\d+)(?P<power>[eE][-+]?\d{1,2})?(?P<closed>\)?) ?"
    r"(?P<scale>万亿|百万|千万|[万亿]|千(?![米克瓦])|(?:thousand|million|billion|bn)\b)? ?"
    r"(?P<unit>[%‰$€£¥₹₩₽]|°?[^\W\d_]{1,10}[23]?(?:/[^\W\d_]{1,4})?)? ?(?P<end>[-)]?)"
)
_FOOTNOTE = re.compile(r"(?:\s?(?:\[\w{1,3}\]|[*†‡]))+$")
_ORDINAL = ("st", "nd", "rd", "th")
_WITH_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|[' ]\d{3})+|\d*)(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:[.' ]\d{3})+|\d*)(?:,\d+)?")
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

    def value(self, mark: str) -> int | float | None:
        if self.digits.isdecimal():
            plain = self.digits
        elif (_WITH_POINT if mark == "." else _WITH_COMMA).fullmatch(self.digits):
            plain = re.sub(r"[^\d,]" if mark == "," else r"[^\d.]", "", self.digits).replace(",", ".")
        else:
            return None
        number = self.sign * float(f"{plain}e{self.power}")
        return int(number) if number.is_integer() and abs(number) < 1e15 else number


def amount_in(cell: str) -> Amount | None:
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_DASHES)
    if not (found := _AMOUNT.fullmatch(text) or _AMOUNT.fullmatch(_FOOTNOTE.sub("", text))):
        return None
    sign, money, inner, digits, power, closed, scale, unit, end = found.groups("")
    if ("(" in sign + inner) != (")" in closed + end):
        return None
    exponent = int(power[1:] or 0) + _SCALES.get(scale, 0) - {"%": 2, "‰": 3}.get(unit, 0)
    if money and unit in _MONEY_SCALES:
        exponent, unit = exponent + _MONEY_SCALES[unit], ""
    is_negative = bool((sign + inner + end).strip("+"))
    return Amount(digits, -1 if is_negative else 1, exponent, money or ("" if unit in _ORDINAL else unit))


def decimal_mark(amounts: Iterable[Amount]) -> str:
    """The one that most of them need; nothing if all can be read either way, as 1,234 can."""
    votes = [amount.marks for amount in amounts if not amount.digits.isdecimal()]
    point, comma = votes.count("."), votes.count(",")
    return "" if not (point or comma) else "." if point >= comma else ","
