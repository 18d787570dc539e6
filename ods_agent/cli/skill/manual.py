"""A skill described from its schema, for `list`, `show`, `docs` and the form."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ods_agent.core.errors import OdsError
from ods_agent.core.text import command_line, one_line
from ods_agent.skills.context import Context
from ods_agent.skills.inputs.shapes import Shape
from ods_agent.skills.registry import registry_of

HEADER = ("Field", "Type", "Required", "Description")
_DEEPEST = 3  # levels of fields shown
_LIMITS = "minimum exclusiveMinimum maximum exclusiveMaximum minLength maxLength minItems maxItems pattern".split()


@dataclass(frozen=True)
class InputField:
    name: str  # dotted, as `ods skill run` takes it
    type: str
    required: bool  # within the object that holds it
    description: str

    @property
    def row(self) -> tuple[str, ...]:
        return self.name, self.type, "yes" if self.required else "no", self.description


@dataclass(frozen=True)
class SkillManual:
    name: str
    description: str
    input_schema: dict[str, Any] | None  # None if it is unusable
    fields: list[InputField]
    permissions: list[str]
    requires_skills: list[str]
    requires_settings: list[str]
    default_settings: dict[str, Any]
    routable: bool
    usage: str

    @property
    def signature(self) -> str:
        return " ".join(f.name if f.required else f"[{f.name}]" for f in self.fields if "." not in f.name)

    @property
    def needs(self) -> list[str]:
        needs = {
            "Permissions": self.permissions,
            "Requires skills": self.requires_skills,
            "Requires settings": self.requires_settings,
            "Optional settings": [f"skills.{self.name.lower()}.{key}" for key in self.default_settings],
        }
        return [f"{label}: {', '.join(names)}" for label, names in needs.items() if names]


def entry_for(name: str, context: Context) -> SkillManual:
    skill, schema, fields = registry_of(context).get(name), None, []
    try:
        given = registry_of(context).input_of(name, context)
        schema, fields = given.schema, list(_fields(given.shape, "", ()))
    except OdsError as error:
        context.recorder.warn(context.settings.redactor.text(error.message))
    pairs = [f"{field.name}={field.name.upper()}" for field in fields if field.required and "." not in field.name]
    return SkillManual(
        name=name,
        description=skill.description.strip(),
        input_schema=schema,
        fields=fields,
        permissions=list(skill.permissions),
        requires_skills=list(skill.requires_skills),
        requires_settings=list(skill.requires_settings),
        default_settings=context.settings.redactor.data(dict(skill.default_settings)),
        routable=skill.routable,
        usage=command_line(["ods", "skill", "run", name, *pairs]),
    )


def entries(context: Context) -> list[SkillManual]:
    return [entry_for(name, context) for name in sorted(registry_of(context).skills)]


def _fields(shape: Shape, prefix: str, outer: tuple[list[str], ...]) -> Iterator[InputField]:
    if shape.names in outer or len(outer) == _DEEPEST:  # a schema may hold itself
        return
    for name in shape.names:
        if field := shape.field(name):
            yield InputField(prefix + name, type_in_words(field), name in shape.required, description_of(field))
            if "string" in field.types:  # text will do, so the long form is left to the schema
                continue
            inner, path = (field, f"{name}.") if field.names else (field.item(0), f"{name}.0.")
            yield from _fields(inner, prefix + path, (*outer, shape.names))


def type_in_words(shape: Shape, *, of_items: bool = True) -> str:
    open_types = [part.get("type") for part in shape.parts if "enum" not in part and "const" not in part]
    words = [_shown(choice) for choice in shape.choices]
    for name in shape.types:
        if name == "null" or (shape.choices and name not in open_types):
            continue
        if name == "array":
            words.append(f"list of {type_in_words(shape.item(0), of_items=False)}" if of_items else "list")
        else:
            words.append(shape.first("format", name) if name == "string" else name)
    return " or ".join(dict.fromkeys(words)) or "any"


def description_of(shape: Shape) -> str:
    notes = [f"{key} {_shown(shape.first(key))}" for key in ("default", *_LIMITS) if shape.first(key) is not None]
    return one_line(f"{shape.first('description', '')} {'(' + ', '.join(notes) + ')' if notes else ''}")


def _shown(value: Any) -> str:
    return value if value and isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def markdown(skills: list[SkillManual]) -> str:
    blocks = ["# Skills"]
    for entry in skills:
        rows = [HEADER, ["---"] * len(HEADER), *(map(_escaped, field.row) for field in entry.fields)]
        blocks += [f"## {entry.name}", _escaped(entry.description), f"```sh\n{one_line(entry.usage)}\n```"]
        blocks += ["\n".join(f"| {' | '.join(row)} |" for row in rows)] if entry.fields else []
        blocks += map(_escaped, entry.needs)
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\|*<\[`]|^#|(?<!\w)_", r"\\\g<0>", one_line(text))
