"""The run's limits on time, tokens and cost. Under each, the research leaves room to write and check the report."""

from collections.abc import Iterator
from contextlib import contextmanager

from ods_agent.core.threads import time_left, time_limit
from ods_agent.decision.decider import Budget
from ods_agent.evidence.packing import tokens_of
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State

LIMITS = ("max_seconds", "max_tokens", "max_cost")
_RESEARCH_TIME, _DEEP_RESEARCH_TIME = 0.65, 0.5  # a deep report is written in several calls, one after another
_WRITERS_SHARE = 0.45  # of the tokens left; the judge reads about as much again
_FRAME_TOKENS = 1_000  # of a call, besides its evidence
_READINGS = 5  # how often the evidence must be affordable: to assess it twice, write from it and judge by it
_CELL_TOKENS = 12
_LEAST_EVIDENCE = 500  # tokens


@contextmanager
def on_the_clock(run: Run, state: State) -> Iterator[None]:
    """Under --max-seconds, every request inside ends by the run's deadline."""
    limit = run.options.max_seconds
    if limit and run.context.has_model and state not in (State.TASK_PARSE, State.REPORT) and run.plan.lane != "skill":
        limit *= _DEEP_RESEARCH_TIME if run.research.has_outline else _RESEARCH_TIME
    with time_limit(limit and limit - run.journal.usage().seconds):
        yield


def budget_for(run: Run) -> Budget:
    """The user's own sources may fill half of the model's window. Under a tight limit, all evidence is less."""
    options = run.options
    if not run.context.has_model:
        return Budget(characters=options.evidence_chars)
    affordable = max(_LEAST_EVIDENCE, tokens_left(run, "planning") // (_READINGS * len(run.research.sections)))
    return Budget(
        characters=min(options.evidence_chars, int(affordable * 3.5)),
        source_tokens=min(options.source_tokens, run.context.model.window // 2, affordable),
    )


def tokens_for_each_writer(run: Run) -> int | None:
    """For the excerpts of one section."""
    if not run.context.has_model:
        return None
    share = int(tokens_left(run, "writing") * _WRITERS_SHARE / len(run.research.sections))
    share = min(share, run.context.model.room)
    return max(share - _FRAME_TOKENS, share // 4)


def tokens_to_finish(run: Run, cells: int) -> int:
    """To weigh a table of so many cells, write from it and judge by it."""
    research = run.research
    whole = tokens_of([excerpt for excerpt in research.evidence.excerpts if excerpt.whole], research.sources)
    evidence = min(run.context.model.room, whole + run.budget.characters // 3 + cells * _CELL_TOKENS)
    return _READINGS * (evidence + _FRAME_TOKENS)


def limit_near(run: Run) -> str:
    """The name of a limit whose rest is needed for the report, and so allows no further assessment; or nothing."""
    if not run.context.has_model:
        return ""
    research, sources, window = run.research, run.research.sources, run.context.model.window
    sizes = {one: min(window, tokens_of(one.evidence.excerpts, sources)) + _FRAME_TOKENS for one in research.sections}
    needed = sum(sizes[section] for section in research.open_sections) + sum(sizes.values()) / _WRITERS_SHARE
    if tokens_left(run, "assessing") >= needed:
        return ""
    return "max_tokens" if run.options.max_cost is None or _is_short_of_tokens(run, needed) else "max_cost"


def limit_reached(run: Run) -> str:
    """The name of a limit that has cut something short, or that leaves no time to go on; or nothing."""
    if run.research.limit:
        return run.research.limit
    for limit in LIMITS:
        if limit in run.journal.setbacks:
            return limit
    if run.options.max_seconds and run.observe("out_of_time", bool, lambda: not time_left(), round=run.research.rounds):
        return "max_seconds"
    return ""


def tokens_left(run: Run, before: str) -> int:
    """About how many more the limits on tokens and cost allow."""
    return run.observe("tokens_left", int, run.context.model.tokens_left, **run.research.label(), before=before)


def _is_short_of_tokens(run: Run, needed: float) -> bool:
    def look() -> bool:
        spent, _ = run.journal.counted()
        return run.options.max_tokens - spent < needed

    return run.observe("short_of_tokens", bool, look, **run.research.label())
