"""A skill's arguments, from the command line and, in a terminal, from a form."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from getpass import getpass
from typing import Any

from ods_agent.cli.output import tell
from ods_agent.cli.skill.manual import description_of, type_in_words
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.keys import is_secret_name
from ods_agent.core.text import printable
from ods_agent.skills.context import Context
from ods_agent.skills.inputs.coercion import MAX_DEPTH, Place, check_depth, too_deep
from ods_agent.skills.inputs.parsing import BadInputError, Input, dotted
from ods_agent.skills.inputs.shapes import Shape
from ods_agent.skills.registry import registry_of


def read_arguments(as_json: str, pairs: list[str]) -> dict[str, Any]:
    """The pairs are laid over the JSON. Errors repeat no value, since any may be a secret."""
    try:
        arguments = json.loads(as_json, parse_constant=_no_number)
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        raise _bad(f'--input is not JSON: {error}. Write it as \'{{"key": "value"}}\'.') from None
    if not isinstance(arguments, dict):
        raise _bad('--input must be a JSON object, such as \'{"key": "value"}\'.')
    seen = set()
    for number, pair in enumerate(pairs, 1):
        key, equals, value = pair.partition("=")
        if not equals or not all(key.split(".")):
            raise _bad(f'Argument {number} is not key=value. Quote a value with spaces: text="a b".')
        if key in seen:
            raise _bad(f"{key} is given twice. Write a list with commas: {key}=a,b")
        seen.add(key)
        _put(arguments, tuple(key.split(".")), value)
    check_depth(arguments)
    return arguments


def _no_number(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _bad(message: str) -> OdsError:
    return OdsError(ErrorKind.INVALID_INPUT, message)


def _put(whole: Any, place: Place, value: Any) -> None:
    if len(place) > MAX_DEPTH:
        raise too_deep()
    for depth, part in enumerate(place, 1):
        if isinstance(whole, list) and str(part) in map(str, range(len(whole))):
            key: str | int = int(part)
        elif isinstance(whole, dict):
            key = str(part)
            whole.setdefault(key, {})
        else:
            raise _bad(f"{dotted(place)} does not fit into what was given as {dotted(place[: depth - 1])}.")
        if depth == len(place):
            whole[key] = value
        elif isinstance(whole[key], str):
            with suppress(ValueError, RecursionError):
                whole[key] = json.loads(whole[key])
        whole = whole[key]


def ask_for_missing(context: Context, name: str, arguments: dict[str, Any]) -> None:
    """Ask for each required field until it is valid. What else is wrong, the call itself will report."""
    given = registry_of(context).input_of(name, context)
    asked: list[Place] = []
    while problems := _problems(given, arguments):
        if any(text != "required" and not _within(place, asked) for place, text in problems):
            return
        place, text = min(problems, key=lambda problem: problem[1] == "required")
        shape = _shape_at(given.shape, place)
        if text != "required":
            tell(f"{dotted(place)}: {text}", "red")
            place = _within(place, asked)
            shape = _shape_at(given.shape, place)
        elif shape.required and shape.types == ["object"]:
            _put(arguments, place, {})  # its own fields will be missed next
            continue
        if (answer := _ask(place, shape)) is None:
            return
        asked.append(place)
        _put(arguments, place, answer)


def _problems(given: Input, arguments: Mapping[str, Any]) -> list[tuple[Place, str]]:
    try:
        given.parse(arguments)
    except BadInputError as error:
        return error.problems
    except Exception:  # a fault in the skill's own validator, which the call will meet again and log
        return []
    return []


def _within(place: Place, asked: list[Place]) -> Place:
    return next((answered for answered in asked if place[: len(answered)] == answered), ())


def _shape_at(shape: Shape, place: Place) -> Shape:
    for part in place:
        shape = shape.item(part) if isinstance(part, int) else shape.field(part) or shape.item(0)
    return shape


def _ask(place: Place, shape: Shape) -> str | None:
    """None at the end of the input."""
    if description := description_of(shape):
        tell(description, "dim")
    prompt = printable(f"{dotted(place)} ({type_in_words(shape)}): ")
    try:
        if shape.first("writeOnly") or any(is_secret_name(str(part)) for part in place):
            return getpass(prompt, sys.stderr)
        sys.stderr.write(prompt)
        sys.stderr.flush()
        return input()
    except EOFError:
        tell("")
        return None
