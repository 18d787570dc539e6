"""Numbers and dates however they are written, so that 1,000 equals 1000 and 四十一 equals 41."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_ORDINALS += [word + "th" for word in _TEENS] + ["twentieth"]
_ENGLISH = {
    **{word: value for value, word in enumerate(_UNITS + _TEENS)},
    **{word: 20 + 10 * index for index, word in enumerate(_TENS)},
    **{word: 1 + index for index, word in enumerate(_ORDINALS)},
}
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5}
# The power of ten that each scale word stands for.
SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "mn": 6, "mio": 6, "bn": 9, "mrd": 9}
SCALES |= {"十": 1, "百": 2, "千": 3, "万": 4, "亿": 8, "百万": 6, "千万": 7, "万亿": 12}
_DIGITS = dict(zip("零〇一二两三四五六七八九", [0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9], strict=True))
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
MONTH = (
    r"\b(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|(?:Octo|Novem|Decem)ber|Oct|Nov|Dec)\b"
)
_SCALE_WORD = "hundred|thousand|million|billion|trillion"
_SCALE = rf"(?i:[ -]?(?:{_SCALE_WORD}|bn)\b)|k\b| ?(?:万亿|百万|千万|[万亿]|千(?![米克瓦]))"
_SMALL = rf"(?:(?:{'|'.join(_TENS)})[- ](?!seconds?\b))?(?:{'|'.join(_ENGLISH)})\b"
_SCALED = rf"(?:a|{_SMALL})(?:[ -](?:{_SCALE_WORD})\b){{1,2}}"
_NUMBER = re.compile(
    r"(?=\d|\b[A-Za-z]|[〇一-零])(?:"  # no other place is worth trying
    rf"(?P<iso>(?<!\d)(?:1\d|20)\d\d[-/.](?:0?[1-9]|1[0-2])[-/.][0-3]?\d(?!\d))|(?P<month>{MONTH})"
    r"|(?P<han_month>(?<!\d)\d{1,2}|十?[一二三四五六七八九十]) ?月"
    rf"|(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*)(?P<scale>{_SCALE})?"
    rf"|(?i:\b(?P<fraction>(?:a|one|two|three)[ -](?:{'|'.join(_FRACTIONS)})s?\b(?![ -]party)|half\b))"
    rf"|(?i:\b(?P<english>{_SCALED}(?: (?:and )?{_SCALED}){{0,3}}(?: (?:and )?{_SMALL})?|{_SMALL}))"
    r"|(?P<han>[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,24}(?:点[零一二三四五六七八九]{1,9})?))"
)
_MINUS = re.compile(r"(?:(?<![^\s(=:`\"“为是到至])[-−]|零下|\bminus )\Z")
_RANGE = re.compile(r"\d\S? [-−]\Z")
_YEAR_BEFORE = re.compile(r"(?<!\d)(1\d|20)(\d\d)[-–/]\Z")
_MONTH_BEFORE = re.compile(rf"(?:{MONTH}\.?|月) ?(?:\d\d?(?:[-–]| to | and ))?\Z")
_MONTH_AFTER = re.compile(rf"(?:st|nd|rd|th)?(?:(?: ?[-–] ?| to | and )\d\d?(?:st|nd|rd|th)?)?(?: of)? {MONTH}")
_PERCENT = re.compile(r" ?(%|per ?cent)", re.IGNORECASE)
_HAN_MEASURE = re.compile(r"[个位名次年天倍种条页项家人岁届日号周秒米]|小时|分钟")
_SPELLINGS = {
    "km": "km|kilomet(?:er|re)s?|公里|千米",
    "m": "met(?:er|re)s?|米",
    "cm": "cm|centimet(?:er|re)s?|厘米",
    "mm": "mm|millimet(?:er|re)s?|毫米",
    "mile": "mi|miles?|英里",
    "foot": "ft|foot|feet|英尺",
    "kg": "kg|kilograms?|公斤|千克",
    "ton": "tons?|tonnes?|吨",
    "ms": "ms|milliseconds?|毫秒",
    "second": "secs?|seconds?|秒",
    "minute": "mins?|minutes?|分钟",
    "hour": "hours?|个?小时",
    "day": "days?|天",
    "week": "weeks?|周",
    "month": "months?|个月",
    "year": "years?",
    "byte": "bytes?|字节",
    "bit": "bits?",
    "kb": "ki?b|kilobytes?",
    "mb": "mi?b|megabytes?",
    "gb": "gi?b|gigabytes?",
    "tb": "ti?b|terabytes?",
    "celsius": "° ?c|degrees celsius|摄氏度",
    "fahrenheit": "° ?f|degrees fahrenheit|华氏度",
    "dollar": r"\$|usd|dollars?|美元",
    "euro": "€|eur|euros?|欧元",
    "pound": "£|gbp|pounds?|英镑",
    "yuan": "¥|cny|rmb|yuan|yen|日?元",
}
_CURRENCIES = {"$": "dollar", "€": "euro", "£": "pound", "¥": "yuan"}
_COMMA_DECIMAL = re.compile(r"(?<![\d.,])(\d{1,3}(?:[. ]\d{3})+|\d+)(?:,(\d+))?(?![.,]?\d)")
_UNIT = re.compile(
    rf"[ -]?(?:{'|'.join(f'(?P<{unit}>{spelt})' for unit, spelt in _SPELLINGS.items())})(?<![a-z](?=[a-z]))", re.I
)


@dataclass(frozen=True)
class Number:
    written: str
    value: str  # a decimal, a version such as 3.37.0, or "month 11"
    start: int
    end: int
    percent: bool = False
    certain: bool = True  # "one", "second" and 一 are often no numbers at all
    unit: str = ""  # of measure or money, in one spelling; "date" for a day of the month


def numbers_in(text: str) -> Iterator[Number]:
    """Positions are those in the NFKC form of `text`."""
    text = unicodedata.normalize("NFKC", text)
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        sign = _PERCENT.match(text, end)
        percent = bool(sign) or text.endswith("百分之", 0, start)
        unit = measured.lastgroup or "" if (measured := _UNIT.match(text, end)) else ""
        before = text[max(0, start - 20) : start]
        currency = before.rstrip()[-1:] if before.rstrip()[-1:] in _CURRENCIES else ""
        unit = _CURRENCIES.get(currency, unit)
        certain = True
        if match["iso"]:
            year, month, day = map(int, re.split("[-/.]", match["iso"]))
            values = [str(year), f"month {month}", str(day)]
        elif match["month"]:
            values, certain = [f"month {_MONTHS.index(match['month'][:3]) + 1}"], start > 0 or match[0] != "May"
        elif month_number := match["han_month"]:
            values = [f"month {int(month_number if month_number.isdigit() else _chinese(month_number))}"]
        elif match["han"]:
            values = [_plain(_chinese(match["han"]))]
            counted = match[0] != "一" and bool(_HAN_MEASURE.match(text, end))
            certain = percent or counted or (len(match[0]) > 1 and match[0] != "一一")
        elif match["fraction"]:  # "a third" may be an ordinal, so it is never held against a claim
            *count, part = re.split("[ -]", match[0].lower().removesuffix("s"))
            values = [str(round(100 * (_english(" ".join(count)) or 1) / _FRACTIONS[part]))]
            percent, certain = True, False
        elif match["english"]:
            values = [str(_english(match[0]))]
            in_a_word = match[0].lower() in _ORDINALS and text.startswith("-", end)  # third-party
            certain = match[0].lower() not in ("one", "first", "second") and not in_a_word
            certain = certain or percent or (bool(unit) and match[0].lower() == "one")
        elif len(match[0]) == 2 and (since := _YEAR_BEFORE.search(before)) and match[0] > since[2]:  # 2018–19
            values = [since[1] + match[0]]
        else:
            minus = "-" if _MINUS.search(before) and not _RANGE.search(before) else ""
            values = [minus + _scaled(match["digits"].replace(",", ""), match["scale"])]
        suffix = (sign or measured or [""])[0]
        written = ("-" if values[0].startswith("-") else currency) + match[0] + suffix
        for value in values:
            in_date = match["iso"] or _MONTH_BEFORE.search(before) or _MONTH_AFTER.match(text, end)
            is_day = in_date and value.isdigit() and len(value) < 3 and not (unit or percent)
            yield Number(written, value, start, end + len(suffix), percent, certain, "date" if is_day else unit)


def with_decimal_points(text: str) -> str:
    """For a text from where 1.234,5 is written for 1,234.5."""
    return _COMMA_DECIMAL.sub(lambda found: re.sub("[. ]", "", found[1]) + (f".{found[2]}" if found[2] else ""), text)


def _english(text: str) -> int:
    total = group = 0
    for word in re.split("[- ]", text.casefold()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in SCALES:
            total, group = total + (group or 1) * 10 ** SCALES[word], 0
        else:
            group += _ENGLISH.get(word, 0)
    return total + group


def _scaled(digits: str, scale: str | None) -> str:
    if digits.count(".") > 1 or len(digits) > 20:
        return digits
    if scale:
        power = 3 if scale == "k" else SCALES.get(scale.strip(" -").lower(), 0)
        return _plain(Decimal(digits).scaleb(power))
    return re.sub(r"^0+(?=\d)|\.0+$", "", digits)  # other trailing zeros stay: version 3.10 is not 3.1


def _plain(value: Decimal) -> str:
    return format(value.normalize(), "f")


def _chinese(text: str) -> Decimal:
    whole, _, fraction = text.partition("点")
    if all(char in _DIGITS for char in whole):  # digit by digit, as in 二〇二一
        total = int("".join(str(_DIGITS[char]) for char in whole))
    else:
        total = group = digit = 0
        for char in whole:
            if char in _DIGITS:
                digit = _DIGITS[char]
            elif SCALES[char] < 4:
                group, digit = group + (digit or 1) * 10 ** SCALES[char], 0
            else:
                scale = 10 ** SCALES[char]
                total = total + (group + digit) * scale if total > scale else (total + group + digit) * scale
                group = digit = 0
        total += group + digit
    return Decimal(f"{total}.{''.join(str(_DIGITS[char]) for char in fraction) or 0}")
