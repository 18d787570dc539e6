"""What a model call may still spend under the run's limits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.steps import Recorder
from ods_agent.core.threads import time_left

SHORTEST_REPLY = 200


Price = Callable[[int, int], float | None]


@contextmanager
def reply_allowance(
    limits: ResearchSettings, recorder: Recorder, prompt_tokens: int, wanted: int, price: Price
) -> Iterator[int]:
    """How long a reply may be so that the call stays within every limit. Raises if no useful one would.

    That much is set aside until the block ends. A call that would not fit beside those under way waits for them.
    """
    with recorder.spending:
        while True:
            tokens, cost = recorder.counted()
            most = _longest_reply(limits, tokens, cost, prompt_tokens, wanted, price)
            promise = (prompt_tokens + most, price(prompt_tokens, most) or 0)
            tokens += sum(promised for promised, _ in [*recorder.promised, promise])
            cost += sum(promised for _, promised in [*recorder.promised, promise])
            fits = tokens <= limits.max_tokens and (limits.max_cost is None or cost <= limits.max_cost)
            if fits or not recorder.promised:
                break
            recorder.spending.wait()
        recorder.promised.append(promise)
    try:
        recorder.save_promises()
        yield most
    except KeyboardInterrupt:
        recorder.lost.append(promise)
        raise
    finally:
        with recorder.spending:
            recorder.promised.remove(promise)
            recorder.spending.notify_all()
        recorder.save_promises()


def _longest_reply(
    limits: ResearchSettings, tokens: int, cost: float, prompt_tokens: int, wanted: int, price: Price
) -> int:
    if not time_left():
        raise over_budget("max_seconds")
    wanted = min(wanted, limits.max_tokens - tokens - prompt_tokens)
    if wanted < SHORTEST_REPLY:
        raise over_budget("max_tokens")
    while limits.max_cost is not None and cost + (price(prompt_tokens, wanted) or 0) > limits.max_cost:
        wanted = wanted * 3 // 4
        if wanted < SHORTEST_REPLY:
            raise over_budget("max_cost")
    return wanted


def over_budget(limit: str) -> OdsError:
    message = f"The limit of --{limit.replace('_', '-')} leaves no room for the model."
    return OdsError(ErrorKind.OVER_BUDGET, message, limit=limit)
