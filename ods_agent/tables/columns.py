"""A column's type, and the values of its cells. What cannot be read is counted, and never taken for zero."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from string import ascii_letters, digits
from typing import Literal

from ods_agent.core.records import Value
from ods_agent.language import pattern
from ods_agent.tables.amounts import amount_in, decimal_mark, forms_of
from ods_agent.tables.dates import day_is_first, is_like_a_date, iso_date

Remark = tuple[str, tuple[object, ...]]  # a phrase, and its values after the column's name

_NO_VALUE = pattern(r"(?i)[-–—?/]+|<<no_value>>")
_IDENTIFIER = re.compile(r"0\d+|\d{16,}|\+\d[\d ]{8,}")
_PLAIN_NUMBERS = re.compile(r"(?:-?(?:0|[1-9]\d{0,14})(?:\.(?:\d\d?|\d{4,15}))?\n)*+")
_NARROW = {ord(letter) + 0xFEE0: letter for letter in ascii_letters + digits}
_CURRENCIES = set("$€£¥₹₩₽")
_SAMPLE = 300  # distinct cells


@dataclass(frozen=True)
class Habits:
    """What the rest of a table shows of how it is written."""

    decimal_mark: str = ""
    day_first: bool | None = None
    has_dollars: bool = False

    @classmethod
    def of(cls, columns: Sequence[Sequence[str]]) -> "Habits":
        cells = [cell for column in columns for cell in column[:_SAMPLE]]
        amounts = list(filter(None, map(amount_in, cells)))
        return cls(decimal_mark(amounts), day_is_first(cells)[0], any("$" in amount.unit for amount in amounts))


@dataclass
class Column:
    name: str
    shown: list[str]
    values: list[Value]
    kind: Literal["text", "integer", "real", "date"] = "text"
    unit: str = ""
    remarks: list[Remark] = field(default_factory=list)


def column_of(name: str, cells: list[str], habits: Habits) -> Column:
    """Its type is that of most of its cells."""
    counts = Counter(cells)
    counts.pop("", None)
    sample = [cell for cell in islice(counts, 0, None, len(counts) // _SAMPLE + 1) if not _NO_VALUE.fullmatch(cell)]

    def is_mostly(kind: Mapping[str, object]) -> bool:
        return 2 * sum(counts[cell] for cell in sample if kind[cell]) > sum(counts[cell] for cell in sample)

    column, values = Column(name, cells, []), None
    if is_mostly({cell: is_like_a_date(cell) for cell in sample}):
        values = _dates(column, counts, habits)
    elif is_mostly({cell: (amount := amount_in(cell)) and amount.marks for cell in sample}):
        values = _numbers(column, counts, habits)
    if values is None:
        column.values = [cell or None for cell in cells]
        if not all(unicodedata.is_normalized("NFKC", cell) for cell in counts):  # or like words would not be equal
            column.values = [unicodedata.normalize("NFC", cell.translate(_NARROW)) or None for cell in cells]
        return column
    column.values = list(map(values.get, cells))
    if column.values.count(None) > len(cells) - counts.total():
        unread = [cell for cell in counts if values.get(cell) is None]
        phrase = "cells_no_dates" if column.kind == "date" else "cells_no_numbers"
        column.remarks.append((phrase, (sum(counts[cell] for cell in unread), unread[0][:40])))
    return column


def _are_names(cells: Counter[str]) -> bool:
    """As 00417 is, or 12A beside 12B. One 05 among amounts is not."""
    amounts = list(filter(None, map(amount_in, islice(cells, _SAMPLE))))
    letters = {amount.unit for amount in amounts if len(amount.unit) == 1 and amount.unit.isupper()}
    has_decimals = any(re.search("[.,]", amount.digits) for amount in amounts)
    return len(letters - {"K", "M"}) > 1 or (not has_decimals and any(map(_IDENTIFIER.fullmatch, cells)))


def _dates(column: Column, cells: Counter[str], habits: Habits) -> Mapping[str, Value]:
    day_first, doubtful = day_is_first(cells)
    is_settled = day_first is None and habits.day_first is not None  # by another column
    if day_first is None:
        day_first = not habits.has_dollars if habits.day_first is None else habits.day_first
    values = {cell: iso_date(cell, day_first=day_first) for cell in cells}
    column.kind = "date"
    if doubtful and not is_settled:
        column.remarks.append(("read_day_first" if day_first else "read_month_first", (doubtful, values[doubtful])))
    return values


def _numbers(column: Column, cells: Counter[str], habits: Habits) -> Mapping[str, Value] | None:
    values: Mapping[str, Value]
    if _PLAIN_NUMBERS.fullmatch(text := "\n".join([*cells, ""])):  # as programs write them; a large table's usual case
        values = dict(zip(cells, map(float if "." in text else int, cells), strict=True))
    elif _are_names(cells):
        return None
    else:
        values = _as_people_write(column, cells, habits)
    column.kind = "real" if float in map(type, values.values()) else "integer"
    return values


def _as_people_write(column: Column, cells: Counter[str], habits: Habits) -> Mapping[str, Value]:
    """Amounts in another unit than most are not read, since they cannot be added to those."""
    forms, figures = forms_of(list(cells))
    units: Counter[str] = Counter()
    for form, count in zip(forms, cells.values(), strict=True):
        if form:
            units[form.unit] += count
    # Accounts give their currency on a row or two. Any other unit must be that of most cells.
    column.unit = next((unit for unit, _ in units.most_common() if unit), "")
    is_money = bool(_CURRENCIES.intersection(column.unit))
    if not is_money and units[""] >= units[column.unit]:
        column.unit = ""
    known = decimal_mark(filter(None, forms)) or habits.decimal_mark
    readable = {form for form in set(forms) if form and (form.unit == column.unit or (is_money and not form.unit))}
    # Euros have no three decimals, so 1.200 € is over a thousand.
    mark = known or ("," if column.unit == "€" and any("." in form.digits for form in readable) else ".")
    exponents = {form: form.exponent(mark) for form in readable}
    values: dict[str, Value] = {}
    for cell, form, own in zip(cells, forms, figures, strict=True):
        if form and (exponent := exponents.get(form)) is not None:
            number = form.sign * float(f"{own}e{exponent}")
            values[cell] = int(number) if number.is_integer() and abs(number) < 1e15 else number
    # Nobody doubts that 1,234 is over a thousand, unless it is in euros.
    doubts = (
        cell
        for cell, form in zip(cells, forms, strict=True)
        if form and cell in values and ("." in form.digits or ("," in cell and column.unit == "€"))
    )
    if not known and (doubtful := next(doubts, "")):
        column.remarks.append(("read_number_as", (doubtful, values[doubtful])))
    return values
