"""Calling a skill by name. Every outcome becomes an envelope here, and nowhere else."""

import time
import traceback
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from ods_agent.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.records import Envelope, Record
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


class Outcome(Record):
    """The part of an envelope that the journal keeps."""

    message: str
    data: Any

    @property
    def summary(self) -> str:
        return self.message


class Registry:
    def __init__(self, skills: Iterable[Skill]) -> None:
        self.skills = {skill.name: skill for skill in skills}

    def get(self, name: str) -> Skill:
        if name not in self.skills:
            hint = did_you_mean(name, self.skills)
            raise OdsError(ErrorKind.NOT_FOUND, f"There is no skill named {name}.{hint} See: ods skill list")
        return self.skills[name]

    def call(self, name: str, arguments: Mapping[str, Any], context: Context) -> Envelope:
        began, started = datetime.now(UTC), time.perf_counter()
        pure = name in self.skills and self.skills[name].pure
        try:
            outcome = context.recorder.step(
                "skill", name, arguments, Outcome, lambda: self._perform(name, arguments, context), pure=pure
            )
            error = None
        except OdsError as failure:
            outcome, error = Outcome(message=failure.message, data=None), failure.kind
        seconds = round(time.perf_counter() - started, 3)
        message = context.settings.redactor.text(outcome.message)
        return Envelope(
            success=not error, data=outcome.data, message=message, error=error, timestamp=began, seconds=seconds
        )

    def _perform(self, name: str, arguments: Mapping[str, Any], context: Context) -> Outcome:
        skill = self.get(name)
        try:
            args = skill.input_model.model_validate(arguments, extra="forbid")
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
            raise OdsError(ErrorKind.INVALID_INPUT, f"Bad input for {name}. {problems}.") from None
        try:
            data = to_jsonable_python(skill.run(args, context))
            return Outcome(message=skill.describe(data), data=data)
        except OdsError:
            raise
        except Exception as error:
            context.recorder.note("traceback", skill=name, text=traceback.format_exc())
            raise OdsError(ErrorKind.INTERNAL, f"{name} failed: {type(error).__name__}: {error}") from error
