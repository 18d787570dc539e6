"""One walk over the arguments, led by the schema: text becomes what its field wants, and unknown fields are named."""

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
CheckText = Callable[[str, Shape], str | None]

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


def coerce(arguments: Mapping[str, Any], shape: Shape, check_text: CheckText | None) -> tuple[Node, list[Problem]]:
    """A copy without the unknown fields. Text that cannot be converted is left for the validator to refuse."""
    problems: list[Problem] = []

    def walk(value: Any, shape: Shape, place: Place) -> Any:
        if isinstance(value, str):
            value = _from_text(value, shape)
        if isinstance(value, str):
            if check_text and (problem := check_text(value, shape)):
                problems.append((place, problem))
            return value
        if not isinstance(value, dict | list | tuple):
            return value
        if len(place) >= MAX_DEPTH:
            raise too_deep()
        if isinstance(value, dict) and "object" in shape.types:
            return fields(value, shape, place)
        if "array" not in shape.types or (isinstance(value, dict) and not _is_numbered(value)):
            check_depth(value, MAX_DEPTH - len(place))
            return value
        items = [value[str(index)] for index in range(len(value))] if isinstance(value, dict) else value
        return [walk(item, shape.item(index), (*place, index)) for index, item in enumerate(items)]

    def fields(value: Mapping[str, Any], shape: Shape, place: Place) -> Node:
        shape, kept = shape.narrowed(dict(value)), {}
        for name, item in value.items():
            if field := shape.field(str(name)):
                kept[name] = walk(item, field, (*place, name))
            else:
                hint = did_you_mean(str(name), shape.names) or f" Known fields: {', '.join(shape.names) or 'none'}."
                problems.append(((*place, name), f"unknown field.{hint}"))
        return kept

    return fields(arguments, shape, ()), problems


def _is_numbered(value: Node) -> bool:
    """As `stops.0=Oslo stops.1=Bergen` gives."""
    return bool(value) and value.keys() == set(map(str, range(len(value))))


def _from_text(text: str, shape: Shape) -> Any:
    if shape.types == ["string"] or text in shape.choices or any(_takes(part, text) for part in shape.parts):
        return text
    for name, convert in _CONVERSIONS.items():
        if name in shape.types:
            with suppress(ValueError, KeyError):
                return convert(text.strip())
    return text


def _takes(node: Node, text: str) -> bool:
    """Where the field may be this text as it stands, it stays text."""
    plain = "string" in types_of(node) and not choices_of(node) and node.get("format") not in ("date", "date-time")
    with suppress(re.error):  # Pydantic's patterns are not all Python's
        return plain and bool(re.search(node.get("pattern", ""), text))
    return plain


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
