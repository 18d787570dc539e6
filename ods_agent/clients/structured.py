"""Asking a model for data: the schema that it is sent, and the salvage of what it sends back."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, OnErrorOmit, ValidationError, model_validator
from pydantic_core import from_json

from ods_agent.core.base import Record
from ods_agent.core.text import printable

Shape = TypeVar("Shape", bound=BaseModel)
T = TypeVar("T")

_LONGEST_REPAIRED = 50_000
_BOUND = re.compile(r"(?i)(min|max)(Items|Length)|(exclusive)?(minimum|maximum)|multipleOf")


def _as_list(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


# In a reply, a bad entry costs that entry alone, and a lone one need not be in a list.
Entries = Annotated[list[OnErrorOmit[T]], BeforeValidator(_as_list)]
Text = Annotated[str, BeforeValidator(lambda value: value if isinstance(value, str) else "")]
OptionalText = Annotated[str | None, BeforeValidator(lambda value: value if isinstance(value, str) else None)]


class ListReply(Record):
    # It has one field, a list, which a model may also send bare.

    @model_validator(mode="before")
    @classmethod
    def _bare_list(cls, reply: Any) -> Any:
        return {next(iter(cls.model_fields)): reply} if isinstance(reply, list) else reply


@cache
def response_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """`shape` as strict servers want it: every field required and no others. A free-form object cannot be strict."""
    strict = True

    def tighten(schema: Any) -> Any:
        nonlocal strict
        if isinstance(schema, list):
            return [tighten(item) for item in schema]
        if not isinstance(schema, dict):
            return schema
        tight = {
            key: {name: tighten(sub) for name, sub in value.items()}
            if key in ("properties", "$defs")
            else tighten(value)
            for key, value in schema.items()
            if key not in ("title", "default")
        }
        if "properties" in tight:
            return tight | {"required": list(tight["properties"]), "additionalProperties": False}
        strict = strict and tight.get("type") != "object"
        return tight

    schema = tighten(shape.model_json_schema())
    return {"name": shape.__name__, "strict": strict, "schema": schema}


def without_bounds(schema: Any) -> Any:
    """For a server that takes no limits on lists, lengths or numbers."""
    if isinstance(schema, dict):
        kept = (key for key, value in schema.items() if isinstance(value, dict) or not _BOUND.fullmatch(key))
        return {key: without_bounds(schema[key]) for key in kept}
    return [without_bounds(item) for item in schema] if isinstance(schema, list) else schema


def salvage(reply: str, shape: type[Shape], *, is_whole: bool = True) -> Shape:
    """The first reading of `reply` that fits `shape`. Otherwise a `ValueError` that tells the model what is wrong."""
    # Repair would close what was cut off, and half a number or half a list would pass for all of it.
    is_whole = is_whole and len(reply) <= _LONGEST_REPAIRED and not _breaks_off(reply)
    problem = None
    for value in _readings(reply, is_whole):
        try:
            # An escape can spell half a surrogate pair, which no file or later request could hold.
            return shape.model_validate(json.loads(printable(json.dumps(value, ensure_ascii=False))))
        except RecursionError:
            continue
        except ValidationError as error:
            problem = problem or "; ".join(
                f"{'.'.join(map(str, item['loc'])) or 'reply'}: {item['msg']}" for item in error.errors()[:4]
            )
    raise ValueError((problem or "it holds no JSON") if is_whole else "it was cut off, so it must be shorter")


def _breaks_off(reply: str) -> bool:
    """Whatever the server says. Only a forgotten last bracket is forgiven."""
    data = re.sub(r"\A[^\[{]*", "", reply).rstrip("` \r\n")
    try:
        from_json(data or "{}")
    except ValueError as error:
        return str(error).startswith("EOF while parsing a string" if data[-1] in "]}" else "EOF")
    return False


def _readings(reply: str, may_repair: bool) -> Iterator[Any]:
    with suppress(ValueError, RecursionError):
        yield json.loads(reply)
    import json_repair

    for text in [*re.findall(r"```(?:json)?(.*?)```", reply, re.DOTALL), reply]:
        with suppress(ValueError, RecursionError):
            value = json_repair.loads(text) if may_repair else json.loads(text)
            if isinstance(value, list):
                yield from (item for item in value if isinstance(item, dict))
            if value and isinstance(value, dict | list):
                yield value
