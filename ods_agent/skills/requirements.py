"""The skills and settings that a skill says it requires."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from ods_agent.core.config import Settings
from ods_agent.core.config.loading import variable_for
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.skills.contract import Skill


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
