"""The contract that every skill keeps, built-in or not."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, ClassVar

from pydantic import BaseModel

from ods_agent.skills.context import Context

PERMISSIONS = ("network", "read_files", "side_effects")


class Skill(ABC):
    """Give a name, a description, an input and `run`. One instance serves many threads, so keep no state in it."""

    name: str
    description: str  # the router finds the skill by these words

    # The input: a model, and `run` gets an instance of it, or a JSON Schema, and `run` gets a dict.
    input_model: ClassVar[type[BaseModel] | None] = None
    input_schema: Mapping[str, Any] | None = None
    formats: ClassVar[Mapping[str, Callable[[str], bool]]] = {}  # checks for the schema's own `format` names

    permissions: Collection[str] = ()  # of PERMISSIONS
    requires_skills: ClassVar[Collection[str]] = ()
    requires_settings: ClassVar[Collection[str]] = ()  # such as "model.name" or "skills.weather.api_key"
    default_settings: ClassVar[Mapping[str, Any]] = {}  # of its section [skills.NAME]; see `context.own_settings`
    needs_context: ClassVar[bool] = False  # to be told the run's question and evidence
    routable: ClassVar[bool] = True  # whether a model may choose it
    serves_research: bool = True  # whether its result may be a report's source, provided it has no side effects
    pure: ClassVar[bool] = False  # its result follows from its input and its calls, so a replay runs it again

    @abstractmethod
    def run(self, args: Any, context: Context) -> Any:
        """Return the data, or raise `OdsError` with the kind of failure."""

    def get_schema(self, context: Context) -> Mapping[str, Any] | None:
        """Override to compute the input's JSON Schema at run time."""
        return self.input_schema

    def post_process(self, data: Any) -> Any:
        """Override to change what `run` returned."""
        return data

    def describe(self, data: Any) -> str:
        """The result for a person to read, from the data as JSON. Lines may start with "# " or "- "."""
        return "\n".join(_lines(data)) or "Done."


def _lines(data: Any) -> Iterator[str]:
    if isinstance(data, list):
        yield from (f"- {_inline(item)}" for item in data)
    elif isinstance(data, dict):
        yield "; ".join(f"{key}: {_inline(item)}" for key, item in data.items() if not isinstance(item, list))
        for key, item in data.items():
            yield from [f"# {key}", *_lines(item)] if item and isinstance(item, list) else []
    elif data is not None:
        yield str(data)


def _inline(data: Any) -> str:
    if isinstance(data, dict):
        return ", ".join(f"{key}: {_inline(item)}" for key, item in data.items() if item is not None)
    return ", ".join(map(_inline, data)) if isinstance(data, list) else str(data)
