"""What Decision may know about skills. It depends on what is installed, so every look is recorded."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ods_agent.core.errors import OdsError
from ods_agent.decision.decider import Offer
from ods_agent.decision.routing.shortlist import Shortlist
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill
from ods_agent.skills.registry import registry_of

SHORT_LIST, WIDE_LIST = 5, 20


class Catalog:
    def __init__(self, context: Context, shortlist: Callable[[], Shortlist]) -> None:
        self._context = context
        self._shortlist = shortlist

    def offers(self, question: str, start: int = 0, end: int = SHORT_LIST) -> list[Offer]:
        """Some of the skills that a model may choose, best first."""

        def look() -> list[Offer]:
            registry, offers = registry_of(self._context), []
            for candidate in self._shortlist().rank(question)[start:end]:
                skill = registry.get(candidate.name)
                with suppress(OdsError):  # one whose schema is broken cannot be offered
                    schema = registry.input_of(skill.name, self._context).schema
                    needed = list(_with_requirements(skill.name, registry.skills))
                    effects = any("side_effects" in one.permissions for one in needed)
                    as_source = not effects and all(one.serves_research for one in needed)
                    about = {"description": skill.description, "side_effects": effects, "as_source": as_source}
                    offers.append(Offer.model_validate({**vars(candidate), **about, "input_schema": schema}))
            return offers

        return self._context.recorder.step("observation", "shortlist", {"ranks": [start + 1, end]}, list[Offer], look)

    def objection(self, skill: str, arguments: Mapping[str, Any]) -> str:
        """Why the skill would reject these arguments, or nothing."""

        def look() -> str:
            try:
                registry_of(self._context).input_of(skill, self._context).parse(arguments)
            except OdsError as error:
                return error.message
            except Exception:  # the skill's own check is broken; calling it reports that, with the traceback
                return ""
            return ""

        return self._context.recorder.step(
            "observation", "check_arguments", {"skill": skill, "arguments": arguments}, str, look
        )


def _with_requirements(name: str, skills: Mapping[str, Skill], path: tuple[str, ...] = ()) -> Iterator[Skill]:
    if name in skills and name not in path:
        yield skills[name]
        for other in skills[name].requires_skills:
            yield from _with_requirements(other, skills, (*path, name))
