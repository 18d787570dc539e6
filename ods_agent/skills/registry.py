"""Calling a skill by name. Every outcome becomes an envelope here, and nowhere else."""

import time
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from functools import reduce
from typing import Any

from pydantic_core import to_jsonable_python

from ods_agent.core.base import Record
from ods_agent.core.config import Settings
from ods_agent.core.config.loading import variable_for
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.core.keys import Redactor, secrets_in
from ods_agent.core.records import Envelope, Page
from ods_agent.evidence.secrets import redacted_data
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill
from ods_agent.skills.hooks import Call, Hook, audit_log
from ods_agent.skills.inputs.coercion import check_depth
from ods_agent.skills.inputs.parsing import Input, input_of


class SkillOutput(Record):
    """The part of an envelope that the journal keeps."""

    message: str
    data: Any

    @property
    def summary(self) -> str:
        return self.message


class Registry:
    """It never changes once made, and so is safe across threads."""

    def __init__(self, skills: Iterable[Skill], hooks: Sequence[Hook] = (), problems: Sequence[str] = ()) -> None:
        self.skills: Mapping[str, Skill] = {skill.name: skill for skill in skills}
        self._unmet = unmet_requirements(self.skills)
        self._hooks = tuple(hooks)
        self.problems = [*problems, *self._unmet.values()]

    def only(self, keep: Callable[[Skill], bool]) -> "Registry":
        limited = copy(self)
        limited.skills = {name: skill for name, skill in self.skills.items() if keep(skill)}
        return limited

    def get(self, name: str) -> Skill:
        if name not in self.skills:
            hint = did_you_mean(name, self.skills)
            raise OdsError(ErrorKind.NOT_FOUND, f"There is no skill named {name}.{hint} See: ods skill list")
        return self.skills[name]

    def input_of(self, name: str, context: Context) -> Input:
        skill = self.get(name)
        inside = _inside(skill, context)
        try:
            return input_of(skill, inside)
        except OdsError:
            raise
        except Exception as error:
            raise OdsError(ErrorKind.INTERNAL, f"{name} has no usable input schema: {error}") from error

    def call(self, name: str, arguments: Mapping[str, Any], context: Context) -> Envelope:
        pure = name in self.skills and self.skills[name].pure

        def perform() -> SkillOutput:
            return self._between_hooks(Call(self.get(name), arguments, _inside(self.get(name), context)))

        def record() -> SkillOutput:
            check_depth(dict(arguments))  # before anything walks them
            return context.recorder.step("skill", name, arguments, SkillOutput, perform, pure=pure)

        return _enveloped(record)

    def _between_hooks(self, call: Call) -> SkillOutput:
        redactor = Redactor([*call.context.settings.redactor.keys, *secrets_in(dict(call.arguments))])

        def guarded() -> SkillOutput:
            try:
                for hook in self._hooks:
                    hook.before(call)
                return self._run(call)
            except OdsError as error:
                raise OdsError(error.kind, redactor.text(error.message)) from None
            except (Exception, SystemExit) as error:
                call.traceback = redactor.text(traceback.format_exc())
                call.context.recorder.note("traceback", skill=call.skill.name, text=call.traceback)
                message = f"{call.skill.name} failed{_line_in(call.skill, error)}: {type(error).__name__}: {error}. "
                message += f"The audit log has the traceback: {audit_log()}"
                raise OdsError(ErrorKind.INTERNAL, redactor.text(message)) from None

        envelope = _enveloped(guarded)
        for hook in self._hooks:
            try:
                hook.after(call, envelope)
            except Exception as error:  # the work is done, and must not be lost to its bookkeeping
                call.context.recorder.note("warning", message=f"The hook {type(hook).__name__} failed: {error}")
        return SkillOutput(data=envelope.unwrap(), message=envelope.message)

    def _run(self, call: Call) -> SkillOutput:
        skill, context = call.skill, call.context
        names = [running.name for running in context.wiring.chain]
        if skill.name in self._unmet or names.count(skill.name) > 1:
            cycle = f"Skills call each other in a cycle: {' -> '.join(names)}."
            raise OdsError(ErrorKind.MISCONFIGURED, self._unmet.get(skill.name, cycle))
        args = input_of(skill, context).parse(call.arguments)
        check_settings(skill, context.settings)
        result = skill.post_process(skill.run(args, context))
        data = context.settings.redactor.data(to_jsonable_python(result, inf_nan_mode="null"), by_name=False)
        # A page was redacted as it was read, and a pure skill brings nothing in. One run by hand hides nothing.
        if not (isinstance(result, Page) or skill.pure or context.wiring.caller == "user"):
            data = redacted_data(data, context.settings.research.redact)
        return SkillOutput(message=skill.describe(data).strip(), data=data)


def registry_of(context: Context) -> Registry:
    assert isinstance(context.wiring.registry, Registry)
    return context.wiring.registry


def _line_in(skill: Skill, error: BaseException) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    own = [line for frame, line in frames if frame.f_globals.get("__name__") == skill.__module__]
    return f" at line {own[-1]}" if own else ""


def _inside(skill: Skill, context: Context) -> Context:
    return replace(context, wiring=replace(context.wiring, chain=(*context.wiring.chain, skill)))


def _enveloped(work: Callable[[], SkillOutput]) -> Envelope:
    began, started = datetime.now(UTC), time.perf_counter()
    try:
        outcome, error = work(), None
    except OdsError as failure:
        outcome, error = SkillOutput(message=failure.message, data=None), failure.kind
    seconds = round(time.perf_counter() - started, 6)
    return Envelope(
        success=not error, data=outcome.data, message=outcome.message, error=error, timestamp=began, seconds=seconds
    )


def unmet_requirements(skills: Mapping[str, Skill]) -> dict[str, str]:
    """For each skill that cannot run for want of another: why."""
    problems: dict[str, str | None] = {}

    def problem(name: str, path: tuple[str, ...]) -> str | None:
        if name not in skills:
            return f"{path[-1]} requires the skill {name}, which is not loaded. Add its folder with --skills-dir."
        if name in path:
            return f"Skills require each other in a cycle: {' -> '.join([*path[path.index(name) :], name])}."
        if name not in problems:
            problems[name] = next(filter(None, (problem(n, (*path, name)) for n in skills[name].requires_skills)), None)
        return problems[name]

    return {name: f"{name} cannot run. {found}" for name in skills if (found := problem(name, ()))}


def check_settings(skill: Skill, settings: Settings) -> None:
    for key in skill.requires_settings:
        value: Any = reduce(_part, key.split("."), settings)
        if value in (None, "", []):
            raise OdsError(
                ErrorKind.MISCONFIGURED, f"{skill.name} requires the setting {key}. Set {variable_for(key)}."
            )
    section = f"skills.{skill.name.lower()}."
    known = [*(section + key for key in skill.default_settings), *skill.requires_settings]
    for key in settings.skills.get(skill.name.lower(), {}):
        if section + key not in known:
            raise OdsError(
                ErrorKind.MISCONFIGURED, f"Unknown setting {section}{key}.{did_you_mean(section + key, known)}"
            )


def _part(whole: Any, name: str) -> Any:
    return whole.get(name) if isinstance(whole, dict) else getattr(whole, name, None)
