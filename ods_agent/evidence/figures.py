"""Whether a source gives a claim's numbers, and gives them for the same thing."""

import re
from collections.abc import Iterator
from math import isclose

from ods_agent.evidence.concordance import Concordance, Doubt
from ods_agent.evidence.numbers import Number

_RIVAL = 1.2  # how much better another number must fit the claim's words
_RIVAL_LEAST = 0.3  # and the share of them that it must fit
_NEAR = 25  # characters on either side of a number
_NEAR_WEIGHT = 3
_BESIDE_WEIGHT = 3
_DATELINE_WORDS = 5
_DATE_KINDS = ("year", "month", "date")
_HEDGE = re.compile(r"(?i)(about|around|roughly|nearly|almost|approximately|over|than|some|约|近|超过|~) ?\W?\Z")


def doubts_of_numbers(claim: str, wanted: frozenset[str], source: Concordance) -> Iterator[Doubt]:
    """Each number must stand among the `wanted` words, and fit them about as well as any other of its kind."""
    stated = source.numbers_of(claim)
    for number in (number for number in stated if number.certain):
        near = _beside(claim, number, source)
        weights = dict.fromkeys(wanted, 1) | dict.fromkeys(near, _NEAR_WEIGHT)
        own, rivals = [], []
        for at, text, given in source.numbers:
            if _same(number, given):
                own.append(
                    max(_fit(weights, near, at, text, given, source), _least_fit(weights, at, text, given, source))
                )
            elif _kind(given) == _kind(number) and given.certain and text == source.texts[at]:
                rivals += [] if any(_same(other, given) for other in stated) else [(at, text, given)]
        if not own and any(_rounds(claim, number, given) for _, _, given in rivals):
            yield "unchecked", "number_rounded", number.written
        elif not own:
            yield "unsupported", "number_missing", number.written
        elif wanted:
            enough = max(_RIVAL * max(own), _RIVAL_LEAST * sum(weights.values()))
            if not max(own) or any(_fit(weights, near, *rival, source) > enough for rival in rivals):
                yield "unsupported", "number_elsewhere", number.written


def _beside(text: str, number: Number, source: Concordance) -> frozenset[str]:
    """The words and other numbers next to a number. They say most about what it counts."""
    start, end = max(0, number.start - _NEAR), number.end + _NEAR
    others = (n.value for n in source.numbers_of(text) if n is not number and start < n.end and n.start < end)
    return source.words_of(text[start:end]).union(others)


def _fit(
    weights: dict[str, int], near: frozenset[str], at: int, text: str, given: Number, source: Concordance
) -> float:
    """How well the claim's words fit a number's passage, and its very place there."""
    if text != source.texts[at] and _kind(given) in _DATE_KINDS:
        return 0  # a date in a title or heading is a dateline
    present = source.words_at(at).union(n.value for n in source.numbers_of(text) if n is not given)
    fit = sum(weight for word, weight in weights.items() if word in present)
    return fit and fit + _BESIDE_WEIGHT * len(near & _beside(text, given, source))


def _least_fit(weights: dict[str, int], at: int, text: str, given: Number, source: Concordance) -> float:
    """Words in the next sentence count for half. So does the page's own date, which bears on all of it."""
    dateline = text != source.texts[at] or len(source.words_of(text)) <= _DATELINE_WORDS
    present = weights if dateline and _kind(given) in _DATE_KINDS else source.words_around(at)
    return sum(weight for word, weight in weights.items() if word in present) / 2


def _same(stated: Number, given: Number) -> bool:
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
