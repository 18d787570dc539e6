"""A judge's arithmetic, worked out by code: its operands must be in the sources, and its result in the claim."""

import ast
import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ods_agent.language import pattern
from ods_agent.language.detection import writes_decimal_commas
from ods_agent.language.numbers import Number, numbers_in, with_decimal_points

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
    """Several stand apart by semicolons. Nothing if any is not plain arithmetic."""
    if len(text) > _LONGEST:
        return None
    found = []
    for written in filter(None, (part.partition("=")[0].strip() for part in text.split(";"))):
        source = re.sub(r"([\d.]+) ?%", r"(\1/100)", _THOUSANDS.sub("", written).translate(_AS_PYTHON))
        try:
            result = float(_value(ast.parse(source.strip(), mode="eval").body))
        except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
            return None
        found.append(Calculation(written, [float(figure) for figure in _FIGURE.findall(source)], result))
    return found


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return float(number)  # a power of floats overflows at once, where one of integers would never end
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand))
    raise ValueError("not arithmetic")


def rests_on(calculation: Calculation, texts: Iterable[str]) -> bool:
    """Whether every operand is in the texts, is a constant, or counts the others, as the divisor of a mean does."""
    given = {*_CONSTANTS}
    for text in texts:
        text = with_decimal_points(text) if writes_decimal_commas(text) else text
        given.update(float(figure) for figure in _FIGURE.findall(_THOUSANDS.sub("", text)))
        given.update(amount for number in numbers_in(text) if (amount := _amount(number)) is not None)
    if "/" in calculation.written:
        given.update(range(2, len(calculation.operands)))
    return given.issuperset(calculation.operands)


def refuting(calculations: Sequence[Calculation], claim: str, quoted: str) -> Calculation | None:
    """One whose result the claim lacks, while it has a number that nothing else accounts for."""
    stated = [number for number in numbers_in(claim) if _amount(number) is not None]
    taken = {*(operand for one in calculations for operand in one.operands), *map(_amount, numbers_in(quoted))}
    own = [n for n in stated if n.certain and n.unit != "date" and _amount(n) not in taken and not _is_a_year(n)]
    if all(any(_gives(one.result, number, claim) for one in calculations) for number in own):
        return None
    return next((one for one in calculations if not any(_gives(one.result, n, claim) for n in stated)), None)


def _gives(result: float, number: Number, claim: str) -> bool:
    """Rounded as the claim rounds it. The sign is the judge's to weigh: "fell by 5" is -5."""
    amount = _amount(number) or 0
    digits = figure[0] if (figure := _FIGURE.search(_THOUSANDS.sub("", number.written))) else number.value
    scale = amount / float(digits) if figure and float(digits) else 1  # as in "1.2 million"
    step = 10.0 ** -len(digits.partition(".")[2])
    if "." not in digits and _ROUGHLY.search(claim[max(0, number.start - 20) : number.end + 4]):
        step = 10.0 ** (len(digits) - len(digits.rstrip("0")))
    # A source may count in thousands or millions, and a share may be given as a fraction.
    units = [10**power for power in (0, 3, 4, 6, 8, 9)] if scale > 1 else [1, 100] if number.percent else [1]
    return any(abs(abs(result) * unit - amount) <= step * scale * 0.500001 for unit in units)


def _amount(number: Number) -> float | None:
    return abs(float(number.value)) if _FIGURE.fullmatch(number.value.lstrip("-")) else None


def _is_a_year(number: Number) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", number.written))
