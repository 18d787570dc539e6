"""What a model call may still spend under the run's limits."""

from collections.abc import Callable

from ods_agent.config.settings import ResearchSettings
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.records import Usage
from ods_agent.threads import time_left

_SHORTEST_REPLY = 200
_LIMITS = ("max_seconds", "max_tokens", "max_cost")


def reply_allowance(
    limits: ResearchSettings, spent: Usage, prompt_tokens: int, wanted: int, price: Callable[[int, int], float | None]
) -> int:
    """How long a reply may be so that the call stays within every limit. Raises if no useful one would."""
    if not time_left():
        raise over_budget("max_seconds")
    if limits.max_tokens:
        wanted = min(wanted, limits.max_tokens - spent.input_tokens - spent.output_tokens - prompt_tokens)
        if wanted < _SHORTEST_REPLY:
            raise over_budget("max_tokens")
    while limits.max_cost is not None and (spent.cost_usd or 0) + (price(prompt_tokens, wanted) or 0) > limits.max_cost:
        wanted = wanted * 3 // 4
        if wanted < _SHORTEST_REPLY:
            raise over_budget("max_cost")
    return wanted


def limit_named_in(message: str) -> str:
    """The inverse of `over_budget`, for a failure that was read back from the journal."""
    return next((limit for limit in _LIMITS if over_budget(limit).message == message), "")


def over_budget(limit: str) -> OdsError:
    return OdsError(ErrorKind.OVER_BUDGET, f"The limit of --{limit.replace('_', '-')} leaves no room for the model.")
