"""Whether a source gives a claim's numbers, and gives them for the same thing."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import isclose

from ods_agent.citations.concordance import Concordance, Doubt, content_words, numbers_of
from ods_agent.citations.word_checks import is_denied
from ods_agent.core.claims import Verdict
from ods_agent.language import pattern
from ods_agent.language.numbers import Number

_RIVAL = 1.2  # how much better another number must fit the claim's words
_RIVAL_LEAST = 0.3  # and the share of them that it must fit
_ALIKE = 0.7  # a passage with this share of a claim's words speaks of the same thing
_MOST_OPERANDS = 30
_AMOUNT = re.compile(r"-?\d{1,30}(\.\d+)?")
_SIZES = [
    {"mm": 0.001, "cm": 0.01, "foot": 0.3048, "m": 1, "km": 1000, "mile": 1609},
    {"ms": 0.001, "second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
    | {"month": 2_630_000, "year": 31_560_000},
    {"bit": 1 / 8, "byte": 1, "kb": 2**10, "mb": 2**20, "gb": 2**30, "tb": 2**40},
    {"pound": 0.4536, "kg": 1, "ton": 1000},
]
_NEAR = 25  # characters on either side of a number
_NEAR_WEIGHT = 3
_BESIDE_WEIGHT = 3
_DATELINE_WORDS = 5
_DATE_KINDS = ("year", "month", "date")
_HEDGE = pattern(r"(?i)(<<roughly>>) ?\W?\Z")


def doubts_of_numbers(claim: str, wanted: frozenset[str], source: Concordance) -> Iterator[Doubt]:
    """Each number must stand among the `wanted` words, and fit them about as well as any other of its kind."""
    stated = numbers_of(claim)
    for number in (number for number in stated if number.certain):
        if doubt := _doubt(number, claim, wanted, source):
            yield *doubt, number.written


def _doubt(number: Number, claim: str, wanted: frozenset[str], source: Concordance) -> tuple[Verdict, str] | None:
    stated, near = numbers_of(claim), _beside(claim, number)
    weights = dict.fromkeys(wanted, 1) | dict.fromkeys(near, _NEAR_WEIGHT)
    own = [
        max(_fit(weights, near, at, text, given, source), _least_fit(weights, at, text, given, source))
        for at, text, given in source.numbers
        if _same(number, given)
    ]
    if own and not wanted:
        return None
    if not own and is_denied(claim, number.start):  # it may correct what someone else assumed
        return "unchecked", "number_missing"
    # A rival is a number that stands where the claim has this one. In a translation, only its unit can show that.
    least = max(_RIVAL * max(own, default=0), _RIVAL_LEAST * sum(weights.values()))
    kind = _kind(number)
    rivals = [
        (at, given)
        for at, text, given in source.numbers
        if not wanted or not wanted.isdisjoint(source.words_at(at))
        if given.certain and text == source.texts[at] and (_kind(given) == kind or given.value == number.value)
        if not any(_same(other, given) for other in stated)
        if (_fit(weights, near, at, text, given, source) > least if wanted else number.unit or number.percent)
    ]
    if own and not rivals:
        return None if max(own) else ("unchecked", "number_elsewhere")
    if not own and any(_rounds(claim, number, given) for _, given in rivals):
        return "unchecked", "number_rounded"
    if not own and _follows_from(number, [n for n in stated if n is not number] + _related(wanted, source)):
        return "unchecked", "number_computed"
    if not own and _is_a_product(number, stated, _related(wanted, source)):
        return "unchecked", "number_computed"
    if number.written.isascii() and number.written.isalpha() and kind == "count":  # as in "the two calls"
        rivals = [(at, given) for at, given in rivals if _counted(claim, number) == _counted(source.texts[at], given)]
    if own:
        alike = any(len(wanted & source.words_at(at)) >= _ALIKE * len(wanted) for at, _ in rivals)
        return ("unsupported", "number_differs") if alike else ("unchecked", "number_elsewhere")
    if rivals:
        return "unsupported", "number_differs"
    is_own_count = _kind(number) == "count" and len(number.value) == 1  # "there are three ways"
    return "unchecked" if is_own_count else "unsupported", "number_missing"


def _related(wanted: frozenset[str], source: Concordance) -> list[Number]:
    """The numbers in or beside the passages that have a third of the claim's words."""
    if not wanted:
        return [given for _, _, given in source.numbers]
    shared = Counter(at for word in wanted for at in source.holding.get(word, ()))
    near = {beside for at, count in shared.items() if 3 * count >= len(wanted) for beside in source.around(at)}
    return [given for at, _, given in source.numbers if at in near]


def _follows_from(number: Number, others: Sequence[Number]) -> bool:
    """Whether it is one of the others in another unit, or the sum or difference of two of them."""
    amounts = [(float(n.value), _kind(n)) for n in [number, *others[:_MOST_OPERANDS]] if _AMOUNT.fullmatch(n.value)]
    if not _AMOUNT.fullmatch(number.value) or _kind(number) in ("date", "year"):
        return False
    (value, kind), *given = amounts
    for amount, other_kind in given:
        if (kind, other_kind) in (("percent", "decimal"), ("decimal", "percent")):
            if isclose(max(value, amount), 100 * min(value, amount)):
                return True
        elif other_kind != kind and any(kind in sizes and other_kind in sizes for sizes in _SIZES):
            sizes = next(sizes for sizes in _SIZES if kind in sizes)
            if isclose(value * sizes[kind], amount * sizes[other_kind], rel_tol=0.08):
                return True
    alike = [amount for amount, other_kind in given if other_kind == kind]
    return any(isclose(value, one + other) or isclose(value, abs(one - other)) for one, other in combinations(alike, 2))


def _is_a_product(number: Number, stated: Sequence[Number], given: Sequence[Number]) -> bool:
    """Of a count that the claim states, and an amount in the same unit: "three times 200 ms"."""
    counts = [int(n.value) for n in stated if _kind(n) == "count" and n.value.isdigit() and len(n.value) < 9]
    amounts = [n.value for n in [*stated, *given] if n.unit and n.unit == number.unit and _AMOUNT.fullmatch(n.value)]
    products = (count * float(amount) for count in counts if count > 1 for amount in amounts)
    return number.value in amounts and any(isclose(float(number.value), product) for product in products)


def _counted(text: str, number: Number) -> frozenset[str]:
    return content_words(" ".join(text[number.end :].split()[:1]))


def _beside(text: str, number: Number) -> frozenset[str]:
    """The words and other numbers next to a number. They say most about what it counts."""
    start, end = max(0, number.start - _NEAR), number.end + _NEAR
    others = (n.value for n in numbers_of(text) if n is not number and start < n.end and n.start < end)
    return content_words(text[start:end]).union(others)


def _fit(
    weights: dict[str, int], near: frozenset[str], at: int, text: str, given: Number, source: Concordance
) -> float:
    """How well the claim's words fit a number's passage, and its very place there."""
    if text != source.texts[at] and _kind(given) in _DATE_KINDS:
        return 0  # a date in a title or heading is a dateline
    words, numbers = source.words_at(at), {n.value for n in numbers_of(text) if n is not given}
    fit = sum(weight for word, weight in weights.items() if word in words or word in numbers)
    return fit and fit + _BESIDE_WEIGHT * len(near & _beside(text, given))


def _least_fit(weights: dict[str, int], at: int, text: str, given: Number, source: Concordance) -> float:
    """Words in the next sentence count for half. So does the page's own date, which bears on all of it."""
    dateline = text != source.texts[at] or len(content_words(text)) <= _DATELINE_WORDS
    present = weights if dateline and _kind(given) in _DATE_KINDS else source.words_around(at)
    return sum(weight for word, weight in weights.items() if word in present) / 2


def _same(stated: Number, given: Number) -> bool:
    if "." not in stated.value and stated.value != given.value:
        return False
    units = {"percent" if number.percent else number.unit for number in (stated, given)}
    if len(units) > 1 and "" not in units:
        return False
    if "." in stated.value and given.value.count(".") > 1:  # version 3.37 for 3.37.0
        return f"{given.value}.".startswith(f"{stated.value}.")
    if (stated.unit or stated.percent) and "." in stated.value and "." in given.value:
        return stated.value.rstrip("0") == given.value.rstrip("0")
    return stated.value == given.value


def _kind(number: Number) -> str:
    if number.percent or number.unit:
        return number.unit or "percent"
    if len(number.value) == 4 and number.value.isdigit() and "1000" < number.value < "2100":
        return "year"
    return "month" if number.value.startswith("month") else "decimal" if "." in number.value else "count"


def _rounds(claim: str, stated: Number, given: Number) -> bool:
    """Whether "about 1,900" may stand for 1,860."""
    if not stated.value.endswith("00" if _kind(stated) == "year" else ""):
        return False
    if not _HEDGE.search(claim[max(0, stated.start - 16) : stated.start]):
        return False
    try:
        return isclose(float(stated.value), float(given.value), rel_tol=0.05)
    except ValueError:  # a version or a month
        return False
