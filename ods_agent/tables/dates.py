"""A cell as a date in ISO form, however it is spelt."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import datetime, time
from functools import lru_cache

from dateutil import parser

from ods_agent.language.numbers import MONTH

_TIME = r"(?:[ T,]+(?:at )?\d\d?:\d\d\S*(?: ?[ap]\.?m\.?)?(?: (?:UTC|GMT))?)?"
_YEAR_FIRST = re.compile(rf"[12]\d{{3}}([-/.])\d\d?\1\d\d?{_TIME}", re.I)
# With a short year, 1.2.10 is more likely a version and 3-1-10 a score.
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:[12]\d{{3}}|(?<=/)\d\d|(?<=\d\d.\d\d.)\d\d){_TIME}", re.I)
_NAMED = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:(?P<day>\d\d?)(?:st|nd|rd|th)?(?: of)?[ -])?{MONTH}\.?"
    rf"(?P<later>[ -]\d\d?(?:st|nd|rd|th)?)?,?[ -](?:[12]\d{{3}}|(?(day)\d\d|(?!))){_TIME}",
    re.I,
)
_CHINESE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月(?: ?(\d\d?) ?[日号])?")
_MONTH_ONLY = re.compile(r"[12]\d{3}-(?:0[1-9]|1[0-2])")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?")
_DAY_AND_TIME = re.compile(
    r"(\d+[-/.]\d\d?[-/.]\d+|\w+,? \w+,? \d{4}|\d\d?-\w+-\d+),?[ T]"
    r"(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)(?:Z|[-+][01]\d(?::?[0-5]\d)?| UTC| GMT)?"
)


def is_like_a_date(cell: str) -> bool:
    return any(form.fullmatch(cell) for form in (_YEAR_FIRST, _YEAR_LAST, _NAMED)) or bool(_CHINESE.match(cell))


def day_is_first(cells: Collection[str]) -> tuple[bool | None, str]:
    """As most cells show it, or nothing. Unless they all agree, also one that would be another date the other way."""
    found = Counter(date.group(1, 2, 3) for date in map(_YEAR_LAST.fullmatch, cells) if date)
    only_dots = all(between == "." for _, between, _ in found)
    first = sum(count for (one, _, other), count in found.items() if int(one) > 12 or (only_dots and int(other) <= 12))
    second = sum(count for (_, _, other), count in found.items() if int(other) > 12)
    if not found or bool(first) != bool(second):
        return bool(first) if found else None, ""
    dates = filter(None, map(_YEAR_LAST.fullmatch, cells))
    doubts = (date[0] for date in dates if int(date[1]) != int(date[3]) and max(int(date[1]), int(date[3])) <= 12)
    return first >= second if first else None, next(doubts, "")


def iso_date(cell: str, *, day_first: bool) -> str | None:
    """With its time, if it has one, and with no day if it has none."""
    if found := _DAY_AND_TIME.fullmatch(cell):  # timestamps all differ, but their days and their times repeat
        day, clock = _parsed(found[1], day_first), _clock(found[2])
        if day and clock and day.count("-") == 2:
            return day if clock == "00:00:00" else f"{day} {clock}"
    return _parsed(cell, day_first)


@lru_cache(100_000)
def _clock(text: str) -> str | None:
    hour, _, rest = text.lower().partition(":")
    if rest.endswith("m") and int(hour) <= 12:
        hour, rest = str(int(hour) % 12 + 12 * rest.endswith("pm")), rest.rstrip(" apm")
    try:
        return time.fromisoformat(f"{hour:0>2}:{rest}").isoformat()
    except ValueError:
        return None


@lru_cache(20_000)
def _parsed(cell: str, day_first: bool) -> str | None:
    text = _CHINESE.sub(lambda found: "-".join(part.zfill(2) for part in found.groups() if part), cell)
    if _MONTH_ONLY.fullmatch(text):
        return text
    try:
        if _ISO.fullmatch(text):
            moment = datetime.fromisoformat(text)
        elif is_like_a_date(text):
            day_first = day_first and not _YEAR_FIRST.fullmatch(text)
            moment = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first, ignoretz=True)
        else:
            return None
    except (ValueError, OverflowError):
        return None
    if (named := _NAMED.fullmatch(text)) and not (named["day"] or named["later"]):
        return moment.date().isoformat()[:7]
    return moment.isoformat(" ").removesuffix(" 00:00:00")
