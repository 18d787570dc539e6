"""The contract that every skill keeps, built-in or not."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel

if TYPE_CHECKING:
    from ods_agent.skills.context import Context


class Skill(ABC):
    """Give a name, a description, an input model and `run`. One instance serves many threads, so keep no state."""

    name: ClassVar[str]
    description: ClassVar[str]
    input_model: ClassVar[type[BaseModel]]
    # Its result follows from its input and its calls through the context, so a replay runs it again.
    pure: ClassVar[bool] = False

    @abstractmethod
    def run(self, args: Any, context: "Context") -> Any:
        """Return the data, or raise `OdsError` with the kind of failure."""

    def describe(self, data: Any) -> str:
        """The result in words, from the data as JSON."""
        return f"{self.name} succeeded."
