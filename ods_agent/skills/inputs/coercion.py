"""Text becomes a value of its field's own type, and unknown fields are named."""

import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.skills.inputs.shapes import Node, Shape, choices_of, types_of

MAX_DEPTH = 32  # levels of objects and lists, counting the arguments themselves

Place = tuple[str | int, ...]
Problem = tuple[Place, str]
Formats = Mapping[str, Callable[[str], bool]]

_BOOLEANS = dict.fromkeys("true yes y on 1 是".split(), True) | dict.fromkeys("false no n off 0 否".split(), False)
_INTEGER = re.compile(r"([+-]?\d{1,4000})(\.0*)?")


def too_deep() -> OdsError:
    return OdsError(ErrorKind.INVALID_INPUT, f"The input is nested more than {MAX_DEPTH} levels deep. Flatten it.")


def check_depth(value: Any, room: int = MAX_DEPTH) -> None:
    if isinstance(value, dict | list | tuple):
        if not room:
            raise too_deep()
        for item in value.values() if isinstance(value, dict) else value:
            check_depth(item, room - 1)


def coerce(arguments: Mapping[str, Any], shape: Shape, formats: Formats) -> tuple[Node, list[Problem]]:
    """A copy without the unknown fields. Text that cannot be converted is left for the validator to refuse."""
    problems: list[Problem] = []

    def walk(value: Any, shape: Shape, place: Place) -> Any:
        if isinstance(value, str):
            value = _from_text(value, shape)
            check_depth(value, MAX_DEPTH - len(place))  # it may have been JSON
        if isinstance(value, str):
            if formats and (name := _format_of(shape)) in formats and not _conforms(value, formats[name]):
                problems.append((place, f"must have the format {name}"))
            return value
        if isinstance(value, dict) and "object" in shape.types:
            return fields(value, shape, place)
        if isinstance(value, dict) and "array" in shape.types and _is_numbered(value):
            value = [value[str(index)] for index in range(len(value))]
        if isinstance(value, list | tuple) and "array" in shape.types:
            return [walk(item, shape.item(index), (*place, index)) for index, item in enumerate(value)]
        return value

    def fields(value: Mapping[str, Any], shape: Shape, place: Place) -> Node:
        kept = {}
        for name, item in value.items():
            if field := shape.field(str(name)):
                kept[name] = walk(item, field, (*place, name))
            else:
                hint = did_you_mean(str(name), shape.names) or f" Known fields: {', '.join(shape.names) or 'none'}."
                problems.append(((*place, name), f"unknown field.{hint}"))
        return kept

    check_depth(dict(arguments))
    return fields(arguments, shape, ()), problems


def _is_numbered(value: Node) -> bool:
    """As `stops.0=Oslo stops.1=Bergen` gives."""
    return bool(value) and value.keys() == set(map(str, range(len(value))))


def _from_text(text: str, shape: Shape) -> Any:
    if shape.types == ["string"] or text in shape.choices or any(map(_is_free_text, shape.parts)):
        return text
    for name, convert in _CONVERSIONS.items():
        if name in shape.types:
            with suppress(ValueError, KeyError):
                return convert(text.strip())
    return text


def _is_free_text(node: Node) -> bool:
    return "string" in types_of(node) and not choices_of(node) and node.get("format") not in ("date", "date-time")


def _format_of(shape: Shape) -> str:
    """Nothing if the field takes several kinds of text."""
    return shape.first("format", "") if sum("string" in types_of(part) for part in shape.parts) == 1 else ""


def _conforms(text: str, check: Callable[[str], bool]) -> bool:
    try:
        return check(text)
    except ValueError:
        return False


def _integer(text: str) -> int:
    if not (match := _INTEGER.fullmatch(text)):
        raise ValueError
    return int(match[1])


def _number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError
    return int(text) if text.lstrip("+-").isdecimal() else float(text)


def _json(text: str, opening: str) -> Any:
    if not text.startswith(opening):
        raise ValueError
    try:
        return json.loads(text, parse_constant=_number)
    except RecursionError:
        raise too_deep() from None


def _list(text: str) -> Any:
    if text.startswith(("[", "{")):
        return [_json(text, "{")] if text.startswith("{") else _json(text, "[")
    return [item.strip() for item in re.split("[,，]", text) if item.strip()]


_CONVERSIONS: dict[str, Callable[[str], Any]] = {
    "null": lambda text: {"": None, "null": None, "none": None}[text.lower()],
    "integer": _integer,
    "number": _number,
    "boolean": lambda text: _BOOLEANS[text.lower()],
    "object": lambda text: _json(text, "{"),
    "array": _list,
}
