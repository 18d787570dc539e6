"""Dates that are written out in full."""

import re
from contextlib import suppress
from datetime import date

from ods_agent.core.text import one_line

YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_FORMS = [
    re.compile(form, re.I)
    for form in (
        rf"{YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY}",
        rf"{_MONTH} {_DAY},? {YEAR}",
        rf"\b{_DAY} {_MONTH},? {YEAR}",
        rf"^{YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:$|T)",
    )
]


def date_in(text: str) -> date | None:
    """One that stands near the start of a text."""
    return next(filter(None, (as_date(form.search(one_line(text[:200]))) for form in _FORMS)), None)


def as_date(found: re.Match[str] | None) -> date | None:
    """From the groups `year`, `month` and `day`."""
    if found:
        month = found["month"].lower()
        with suppress(ValueError):
            return date(
                int(found["year"]), _MONTHS.index(month) + 1 if month in _MONTHS else int(month), int(found["day"])
            )
    return None
