"""A skill's input: its schema, and the check of arguments against it. Nothing is compiled until it is first used."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails, to_jsonable_python

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.keys import REDACTED, is_secret_name, secrets_in
from ods_agent.core.text import shorten
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill
from ods_agent.skills.inputs.coercion import Place, Problem, coerce
from ods_agent.skills.inputs.shapes import Node, Shape

_MOST_PROBLEMS = 10


def dotted(place: Place) -> str:
    return ".".join(map(str, place))


class BadInputError(OdsError):
    def __init__(self, skill: str, problems: list[Problem]) -> None:
        self.problems = list(dict.fromkeys(problems))
        said = [
            f"{shorten(dotted(place), 200) or 'The input'}: {text}{'' if text.endswith(('.', '?')) else '.'}"
            for place, text in self.problems[:_MOST_PROBLEMS]
        ]
        if len(self.problems) > len(said):
            said.append(f"And {len(self.problems) - len(said)} more.")
        super().__init__(ErrorKind.INVALID_INPUT, f"Bad input for {skill}. {' '.join(said)}")


class Input(ABC):
    shape: Shape
    schema: Node  # shared between calls, so not to be changed

    @abstractmethod
    def parse(self, arguments: Mapping[str, Any]) -> Any:
        """What the skill's `run` is given, or an `OdsError` that names the path of each bad field."""


def input_of(skill: Skill, context: Context) -> Input:
    schema = None if skill.input_model else skill.get_schema(context)
    try:
        return _ModelInput(skill, skill.input_model) if skill.input_model else _SchemaInput(skill, schema)
    except Exception as error:
        raise _unusable(skill.name, error) from None


def _unusable(skill: str, error: Exception) -> OdsError:
    reason = "it is nested too deeply" if isinstance(error, RecursionError) else shorten(str(error), 300)
    message = f"The input schema of {skill} is unusable: {reason.rstrip('.')}. Correct it in the skill."
    return OdsError(ErrorKind.MISCONFIGURED, message)


class _SchemaInput(Input):
    def __init__(self, skill: Skill, schema: Mapping[str, Any] | None) -> None:
        from ods_agent.skills.inputs.json_schemas import compiled

        self._name = skill.name
        self._compiled = compiled(json.dumps(schema, default=_as_json), tuple(skill.formats.items()))
        self.schema, self.shape = self._compiled.schema, self._compiled.shape

    def parse(self, arguments: Mapping[str, Any]) -> Any:
        values, problems = coerce(arguments, self.shape, {})  # the validator checks formats
        values = to_jsonable_python(values, fallback=lambda value: value)  # another skill may pass a date or a path
        try:
            problems += self._compiled.problems(values)
        except Exception as error:
            raise _unusable(self._name, error) from None
        if problems:
            raise BadInputError(self._name, problems)
        return values


def _as_json(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else to_jsonable_python(value)


class _ModelInput(Input):
    def __init__(self, skill: Skill, model: type[BaseModel]) -> None:
        self._skill, self._model = skill, model
        self.schema = _schema_of(model)
        models = self.schema.get("$defs", {})
        self.shape = Shape([self.schema], lambda reference: models.get(reference.rpartition("/")[2]))
        self._closed = not any(node.get("additionalProperties") for node in (self.schema, *models.values()))

    def parse(self, arguments: Mapping[str, Any]) -> Any:
        values, problems = coerce(arguments, self.shape, self._skill.formats)
        try:
            # The walk cannot tell which member of a union Pydantic will take, and so which fields that would drop.
            parsed = self._model.model_validate(values, extra="forbid" if self._closed else None)
        except ValidationError as error:
            problems += _explained(error.errors(), values)
        if problems:
            raise BadInputError(self._skill.name, problems)
        return parsed


class _Lenient(GenerateJsonSchema):
    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Node:
        return {}  # a Python class that only another skill can pass


@lru_cache(maxsize=1024)
def _schema_of(model: type[BaseModel]) -> Node:
    return model.model_json_schema(schema_generator=_Lenient)


def _explained(errors: list[ErrorDetails], values: Node) -> list[Problem]:
    secrets, found = secrets_in(values), []
    for error in errors:
        place, text = _place_of(error, values), error["msg"].removeprefix("Value error, ")
        # The message of a skill's own validator may quote the value.
        own = [str(error["input"])] if any(is_secret_name(str(part)) for part in place) else []
        for secret in filter(None, [*own, *secrets]):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", REDACTED, text)
        text = {"missing": "required", "extra_forbidden": "unknown field"}.get(error["type"], text)
        found.append((place, re.sub("^Input should", "must", text), error["type"].endswith("_type")))
    # That a value is not of a union's other types is noise beside what is wrong inside it.
    parents = {place[:length] for place, _, _ in found for length in range(len(place))}
    return [(place, text) for place, text, wrong_type in found if not (wrong_type and place in parents)]


def _place_of(error: ErrorDetails, value: Any) -> Place:
    """Pydantic's location, less the names that it gives to the members of a union."""
    location, place = error["loc"], []
    missing = location[-1:] if error["type"] == "missing" else ()
    for part in location[: len(location) - len(missing)]:
        if part in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
            place.append(part)
            value = value[part]
    return (*place, *missing)
