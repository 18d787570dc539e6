"""A skill's input: its schema, and the check of arguments against it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from ods_agent.errors import ErrorKind, OdsError
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


@dataclass(frozen=True)
class Input:
    skill: Skill

    @property
    def schema(self) -> dict[str, Any]:
        assert self.skill.input_model
        return self.skill.input_model.model_json_schema()

    def parse(self, arguments: Mapping[str, Any]) -> Any:
        assert self.skill.input_model
        try:
            return self.skill.input_model.model_validate(arguments, extra="forbid")
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
            raise OdsError(ErrorKind.INVALID_INPUT, f"Bad input for {self.skill.name}. {problems}.") from None


def input_of(skill: Skill, context: Context) -> Input:
    return Input(skill)
