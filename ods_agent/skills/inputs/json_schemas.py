"""Validation by JSON Schema. Imported only when a skill needs it, since `jsonschema` is slow to load."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any

from jsonschema import Draft7Validator, Draft202012Validator, FormatChecker, SchemaError, ValidationError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from ods_agent.skills.inputs.coercion import Problem
from ods_agent.skills.inputs.shapes import Node, Shape

Formats = tuple[tuple[str, Callable[[str], Any]], ...]

_HOST = r"(?!-)[\w-]{1,63}(?<!-)(\.(?!-)[\w-]{1,63}(?<!-))*"
_EMAIL = re.compile(rf"[^@\s]+@{_HOST}").fullmatch
# jsonschema would take anything with an @ for an address, and checks the others only with more packages.
_FORMATS: Formats = (
    ("email", _EMAIL),
    ("idn-email", _EMAIL),
    ("hostname", re.compile(rf"(?!.*_){_HOST}\.?", re.ASCII).fullmatch),
    ("duration", re.compile(r"P(\d+W|(?=.)(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+S)?)?)").fullmatch),
)
# jsonschema's own messages repeat the value, which may be a secret.
_DEMANDS = {
    "type": "must be of type {}",
    "enum": "must be one of {}",
    "const": "must be {}",
    "format": "must have the format {}",
    "pattern": "must match the pattern {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "minLength": "must have at least {} characters",
    "maxLength": "must have at most {} characters",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "uniqueItems": "must not repeat an item",
    "oneOf": "must match exactly one of its alternatives",
}


def _format_checker(own: Formats) -> FormatChecker:
    checker = FormatChecker(())
    checker.checkers.update(Draft202012Validator.FORMAT_CHECKER.checkers)
    for name, check in (*_FORMATS, *own):
        checker.checks(name, raises=ValueError)(partial(_if_text, check))
    return checker


def _if_text(check: Callable[[str], Any], value: object) -> bool:
    return not isinstance(value, str) or bool(check(value))


class Compiled:
    """Raises `ValueError` with the reason if the schema is unusable."""

    def __init__(self, text: str, formats: Formats) -> None:
        self.schema = json.loads(text)
        if not isinstance(self.schema, dict):
            raise ValueError("it must be a JSON object")
        named = "$schema" in self.schema
        draft: Any = _draft(str(self.schema["$schema"])) if named else Draft7Validator
        try:
            draft.check_schema(self.schema)
        except SchemaError as error:
            raise ValueError(f"at {'.'.join(map(str, error.path)) or 'its top'}, {error.message}") from None
        # A registry of our own has no way to retrieve anything. The default one would download.
        self._validator = draft(self.schema, format_checker=_format_checker(formats), registry=Registry())
        root = specification_with(draft.ID_OF(draft.META_SCHEMA)).create_resource(self.schema)
        self._resolver = Registry().resolver_with_root(root)
        self.shape = Shape([self.schema], cache(self._target_of))
        if "object" not in (self.shape.types or ["object"]):
            raise ValueError('its type must be "object", since arguments have names')

    def _target_of(self, reference: str) -> Any:
        """None if it is missing or no schema, which the validator will report."""
        try:
            target = self._resolver.lookup(reference).contents
            self._validator.check_schema(target)
        except (Unresolvable, SchemaError):
            return None
        return target

    def problems(self, arguments: Node) -> list[Problem]:
        try:
            return [problem for error in self._validator.iter_errors(arguments) for problem in _explained(error)]
        except Unresolvable as error:
            raise ValueError(f"the $ref {error.ref} is not in it, and nothing is ever fetched") from None
        except RecursionError:
            raise ValueError("a $ref leads back to itself without passing through a field") from None


compiled = lru_cache(maxsize=1024)(Compiled)


def _draft(address: str) -> Any:
    for scheme in ("http", "https"):
        spelled = {"$schema": re.sub("^https?", scheme, address)}
        if "draft-03" not in address and (draft := validator_for(spelled, default=None)):  # type: ignore[arg-type]
            return draft
    raise ValueError(f"its $schema, {address}, is none of draft-04, draft-06, draft-07, 2019-09 and 2020-12")


def _explained(error: ValidationError) -> Iterator[Problem]:
    place, keyword = tuple(error.absolute_path), str(error.validator)
    demand: Any = error.validator_value
    given: Any = error.instance
    if keyword == "required":
        yield from (((*place, name), "required") for name in demand if name not in given)
    elif error.context:
        yield from _nearest_alternative(error)
    elif keyword in ("additionalProperties", "unevaluatedProperties", "dependencies", "dependentRequired"):
        yield place, error.message  # these name fields, not values
    elif error.validator is None:
        yield place, "holds something that the schema forbids"
    else:
        shown = demand if isinstance(demand, str) else json.dumps(demand, ensure_ascii=False)
        yield place, _DEMANDS.get(keyword, f"must keep the rule {keyword}: {{}}").format(shown)


def _nearest_alternative(error: ValidationError) -> Iterator[Problem]:
    branches: dict[Any, list[ValidationError]] = {}
    for inner in error.context:
        branches.setdefault(inner.relative_schema_path[0], []).append(inner)
    near = [some for some in branches.values() if not any(e.validator == "type" and not e.path for e in some)]
    if near:
        for inner in min(near, key=lambda some: (any(e.validator == "const" for e in some), len(some))):
            yield from _explained(inner)
    else:
        demands = (text for inner in error.context if inner.validator == "type" for _, text in _explained(inner))
        yield tuple(error.absolute_path), ", or ".join(dict.fromkeys(demands))
