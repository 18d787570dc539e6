"""The run's limits on time, tokens and cost."""

from collections.abc import Iterator
from contextlib import contextmanager

from ods_agent.core.threads import time_left, time_limit
from ods_agent.decision.research.report_inputs import tokens_to_go_on
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State

LIMITS = ("max_seconds", "max_tokens", "max_cost")
_RESEARCH_SHARE = 0.5  # of the time of a deep run; its writing is several calls, one after another


@contextmanager
def on_the_clock(run: Run, state: State) -> Iterator[None]:
    """Under --max-seconds, every request inside ends by the run's deadline."""
    limit = run.options.max_seconds
    if limit and run.research.has_outline and run.context.has_model and state is not State.REPORT:
        limit *= _RESEARCH_SHARE
    with time_limit(limit and limit - run.journal.usage().seconds):
        yield


def tokens_left(run: Run) -> int | None:
    """About how many more the model may use, if there is a limit on tokens or cost."""
    if not run.context.has_model or (run.options.max_tokens is None and run.options.max_cost is None):
        return None
    return run.observe("tokens_left", int, run.context.model.tokens_left, **run.research.step_label)


def limit_near(run: Run) -> str:
    """The name of a limit whose rest the sections need for their writing; or nothing."""
    left = tokens_left(run) if run.research.has_outline else None
    if left is None or left >= tokens_to_go_on(run.research):
        return ""
    return "max_tokens" if run.options.max_tokens else "max_cost"


def limit_reached(run: Run) -> str:
    """The name of a limit that has cut something short, or that leaves no time to go on; or nothing."""
    for failure in run.journal.failures:
        if failure.limit:
            return failure.limit
    if run.options.max_seconds and run.observe("out_of_time", bool, lambda: not time_left(), round=run.research.rounds):
        return "max_seconds"
    return ""
