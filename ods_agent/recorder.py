"""The door that every decision, model call and skill call passes through."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from ods_agent.records import Usage

T = TypeVar("T")

# An observation is anything else that could differ next time, such as today's date.
StepKind = Literal["decision", "model", "skill", "observation"]


class Recorder:
    """This one keeps only warnings, for work outside a run. In a run, the layers are handed the journal."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def step(
        self,
        kind: StepKind,
        name: str,
        given: Mapping[str, Any],
        returns: type[T],
        perform: Callable[[], T],
        *,
        pure: bool = False,
    ) -> T:
        """Do one step, known by its kind, its name and what it was given.

        A `pure` step follows from what it was given and from the steps inside it, so it can always be run again.
        Any other step has an effect, and is performed at most once in a run.
        """
        return perform()

    def warn(self, message: str) -> None:
        """Say that the work goes on, but less well than it might have."""
        if message not in self.warnings:
            self.warnings.append(message)

    def usage(self) -> Usage:
        """What has been spent so far."""
        return Usage()

    def note(self, event: str, **details: Any) -> None:
        """Tell whoever watches or inspects the work. Nothing that happens later may depend on this."""
