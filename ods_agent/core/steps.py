"""Every decision, model call and skill call is a step, and is made through a recorder."""

import threading
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from pydantic_core import to_jsonable_python

from ods_agent.core.records import Usage

T = TypeVar("T")

# An observation is anything else that could differ next time, such as today's date.
StepKind = Literal["decision", "model", "skill", "observation"]

MODEL_OUTAGE = "model_outage"  # a call failed for a reason that may pass


def with_reply(usage: Usage, reply: Mapping[str, Any]) -> Usage:
    """One call of unknown cost makes the sum unknown."""
    before = usage.cost_usd if usage.model_calls else 0
    return Usage(
        model_calls=usage.model_calls + 1,
        input_tokens=usage.input_tokens + reply["input_tokens"],
        output_tokens=usage.output_tokens + reply["output_tokens"],
        cost_usd=None if None in (before, reply["cost_usd"]) else before + reply["cost_usd"],
        estimated=usage.estimated or reply["estimated"],
    )


class Recorder:
    """For work outside a run, it keeps only warnings and spending. In a run, the layers are handed the journal."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.setbacks: set[str] = set()  # the limits that have cut something short, and MODEL_OUTAGE
        self._spent = Usage()
        # The most that each model call now under way may spend, in tokens and dollars.
        self.promised: list[tuple[int, float]] = []
        self.lost: list[tuple[int, float]] = []  # the same of calls that were cut off by a kill, and may be billed
        self.spending = threading.Condition()
        self.raised: dict[str, float] = {}  # the limits on spending that the user has lifted meanwhile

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
        result = perform()
        if kind == "model":
            with self.spending:
                self._spent = with_reply(self._spent, to_jsonable_python(result))
        return result

    def warn(self, message: str) -> None:
        """Say that the work goes on, but less well than it might have."""
        if message not in self.warnings:
            self.warnings.append(message)

    def add_setback(self, name: str) -> None:
        """Unlike a warning, this bears on how the run goes on and ends."""
        self.setbacks.add(name)

    def usage(self) -> Usage:
        """What has been spent so far."""
        cost = self._spent.cost_usd
        return self._spent.model_copy(update={"cost_usd": cost and round(cost, 6)})

    def counted(self) -> tuple[int, float]:
        """The tokens and dollars that count against the limits."""
        spent = self.usage()
        tokens = spent.input_tokens + spent.output_tokens + sum(tokens for tokens, _ in self.lost)
        return tokens, (spent.cost_usd or 0) + sum(cost for _, cost in self.lost)

    def save_promises(self) -> None:
        """So that they still count if the process is killed."""

    def show(self, event: str, **details: Any) -> None:
        """Tell whoever watches the work, and keep no record."""

    def note(self, event: str, **details: Any) -> None:
        """Tell whoever watches or inspects the work. Nothing that happens later may depend on this."""
