"""A judge's arithmetic, worked out by code: its operands must be in the sources, and its result in the claim."""

import ast
import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ods_agent.language import pattern
from ods_agent.language.detection import writes_decimal_commas
from ods_agent.language.numbers import SCALES, Number, numbers_in, with_decimal_points

_LONGEST = 4_000  # characters
_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_AS_PYTHON = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "（": "(", "）": ")"} | dict.fromkeys("$€£¥"))
_SCALE = re.compile(r"(?i)thousand|[mb]illion|[万亿]|\b(?:bn|mn|000s)\b|\d[km]\b")
_WITH_A_WORD = re.compile(r"([\d.]+) ?(%|(?![eE]\d)[^\W\d]+)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_FIGURE = re.compile(r"\d+(?:\.\d+)?")
# No source need say how many minutes an hour has, or what "twice" is.
_CONSTANTS = {0, 2, 7, 12, 24, 52, 60, 365, 1024, 3600, *(10**power for power in range(13))}
_ROUGHLY = pattern(r"(?i)<<roughly>>")


@dataclass(frozen=True)
class Calculation:
    written: str
    operands: list[float]
    result: float

    def __str__(self) -> str:
        return f"{self.written} = {self.result:,.10g}"


def calculations_in(text: str) -> list[Calculation] | None:
    """Several stand apart by semicolons. Nothing if any is not plain arithmetic. Dates are left to the judge."""
    if len(text) > _LONGEST:
        return None
    found = []
    for written in (re.split("[=≈]", part)[0].strip() for part in text.split(";")):
        if not _FIGURE.search(written) or _DATE.search(written):
            continue
        source = re.sub(r"(?<=[\d) ])x(?=[\d( ])", "*", _THOUSANDS.sub("", written)).translate(_AS_PYTHON)
        source = _WITH_A_WORD.sub(_as_figure, re.sub(r"(?i)round\(|, ?\d\)", lambda m: m[0][-1], source))
        try:
            result = float(_value(ast.parse(source.strip(), mode="eval").body))
        except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
            return None
        found.append(Calculation(written, [float(figure) for figure in _FIGURE.findall(source)], result))
    return found


def _as_figure(found: re.Match[str]) -> str:
    """A word after a number is its scale, or only its unit."""
    return f"({found[1]}/100)" if found[2] == "%" else f"({found[1]}*{10 ** SCALES.get(found[2].lower(), 0)})"


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return float(number)  # a power of floats overflows at once, where one of integers would never end
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand))
    raise ValueError("not arithmetic")


def rest_on(calculations: Sequence[Calculation], texts: Iterable[str]) -> bool:
    """Whether every operand is in the texts, is a constant or an earlier result, or counts the others, as in a mean."""
    given: set[float] = {*_CONSTANTS}
    for text in texts:
        text = with_decimal_points(text) if writes_decimal_commas(text) else text
        given.update(float(figure) for figure in _FIGURE.findall(_THOUSANDS.sub("", text)))
        given.update(amount for number in numbers_in(text) if (amount := _amount(number)) is not None)
    for one in calculations:
        counts = range(2, len(one.operands)) if "/" in one.written else ()
        if not given.union(counts).issuperset(one.operands):
            return False
        given.update(round(abs(one.result), places) for places in range(7))
    return True


def refuting(calculations: Sequence[Calculation], claim: str, quoted: str, texts: Iterable[str]) -> Calculation | None:
    """One whose result the claim lacks, while it has a number that nothing else accounts for."""
    # A source may count in thousands or millions.
    scales = [1, 10**3, 10**4, 10**6, 10**8, 10**9] if any(map(_SCALE.search, texts)) else [1]

    def gives(one: Calculation, number: Number) -> bool:
        return any(_rounds_to(one.result * scale, number, claim) for scale in ([1, 100] if number.percent else scales))

    stated = [number for number in numbers_in(claim) if _amount(number) is not None]
    taken = {operand for one in calculations for operand in one.operands} - _CONSTANTS
    taken.update(_amount(number) or 0 for number in numbers_in(quoted))
    own = [n for n in stated if n.certain and n.unit != "date" and _amount(n) not in taken and not _is_a_year(n)]
    own = [number for number in own if number.percent or _amount(number) not in _CONSTANTS or len(stated) == 1]
    if all(any(gives(one, number) for one in calculations) for number in own):
        return None
    return next((one for one in reversed(calculations) if not any(gives(one, number) for number in stated)), None)


def _rounds_to(result: float, number: Number, claim: str) -> bool:
    """As the claim rounds it. The sign is the judge's to weigh: "fell by 5" is -5."""
    amount = _amount(number) or 0
    digits = figure[0] if (figure := _FIGURE.search(_THOUSANDS.sub("", number.written))) else number.value
    scale = amount / float(digits) if figure and float(digits) else 1  # as in "1.2 million"
    step = 10.0 ** -len(digits.partition(".")[2])
    if "." not in digits and _ROUGHLY.search(claim[max(0, number.start - 20) : number.end + 4]):
        step = 10.0 ** (len(digits) - len(digits.rstrip("0")))
    return abs(abs(result) - amount) <= step * scale * 0.500001


def _amount(number: Number) -> float | None:
    return abs(float(number.value)) if _FIGURE.fullmatch(number.value.lstrip("-")) else None


def _is_a_year(number: Number) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", number.written))
