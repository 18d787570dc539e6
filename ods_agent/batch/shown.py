"""A workbook's cell that is more than its text."""

import re
from datetime import datetime, time, timedelta
from typing import Any

_PADDED = re.compile(r'0[0\\ "-]*0')  # the format of a postcode or an account number


class Shown(str):
    """It is the text that its sheet shows, which is what goes into a question. The output gets its value."""

    __slots__ = ("number_format", "value")
    value: float | str  # a date is a number with a date's format; text is a formula that has no saved value
    number_format: str

    def __new__(cls, text: str, value: float | str, number_format: str) -> "Shown":
        shown = super().__new__(cls, text)
        shown.value, shown.number_format = value, number_format
        return shown

    def __bool__(self) -> bool:
        """The cell is not empty, even if it shows nothing."""
        return True


def in_full(cell: Any) -> Any:
    """For a file that has no formats: a number with all its digits and leading zeros, and a date as in ISO 8601."""
    if not isinstance(cell, Shown):
        return cell
    from openpyxl.styles.numbers import is_date_format, is_timedelta_format

    value, code = cell.value, cell.number_format
    if isinstance(value, str | bool):
        return value
    if is_date_format(code):
        return _moment(value, code, is_span=is_timedelta_format(code))
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return str(cell) if isinstance(value, int) and _PADDED.fullmatch(code) else value


def _moment(serial: float, code: str, *, is_span: bool) -> str | float:
    from openpyxl.utils.datetime import from_excel

    try:
        moment = from_excel(abs(serial), timedelta=is_span)
    except (OverflowError, ValueError):
        return serial
    if isinstance(moment, timedelta):
        hours, rest = divmod(moment, timedelta(hours=1))
        return f"{'-' * (serial < 0)}{hours}{str(rest)[1:]}"
    if serial < 0:
        return serial
    return str(
        moment.date() if isinstance(moment, datetime) and moment.time() == time() and "h" not in code else moment
    )
