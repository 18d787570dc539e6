"""The run's limits on time, tokens and cost."""

from collections.abc import Iterator
from contextlib import contextmanager

from ods_agent.core.threads import time_left, time_limit
from ods_agent.orchestrator.run import Run


@contextmanager
def on_the_clock(run: Run) -> Iterator[None]:
    """Under --max-seconds, every request inside ends by the run's deadline."""
    limit = run.options.max_seconds
    with time_limit(limit and limit - run.journal.usage().seconds):
        yield


def limit_reached(run: Run) -> str:
    """The name of a limit that has cut something short, or that leaves no time to go on; or nothing."""
    for failure in run.journal.failures:
        if failure.limit:
            return failure.limit
    if run.options.max_seconds and run.observe("out_of_time", bool, lambda: not time_left(), round=run.research.rounds):
        return "max_seconds"
    return ""
