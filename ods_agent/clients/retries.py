"""The one retry policy."""

import random
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.threads import time_left

T = TypeVar("T")

PASSING_FAULTS = frozenset({ErrorKind.THROTTLED, ErrorKind.UNAVAILABLE})
_FIRST_WAIT, _FIRST_THROTTLED_WAIT = 0.25, 1.0


class StartingError(OdsError):
    """The server is not ready yet. It is tried until the deadline, however many attempts that takes."""


def with_retries(work: Callable[[], T], attempts: int, kinds: Collection[ErrorKind] = PASSING_FAULTS) -> T:
    """Try again after a passing fault, waiting as long as told to, but never past the deadline."""

    def stop(state: RetryCallState) -> bool:
        is_starting = state.outcome and isinstance(state.outcome.exception(), StartingError)
        return (state.attempt_number >= attempts and not is_starting) or state.upcoming_sleep >= time_left()

    return Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, OdsError) and error.kind in kinds),
        wait=_wait,
        stop=stop,
        reraise=True,
    )(work)


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, OdsError)
    if error.retry_after is not None:
        return error.retry_after
    first = _FIRST_THROTTLED_WAIT if error.kind is ErrorKind.THROTTLED else _FIRST_WAIT
    return first * 2.0 ** (state.attempt_number - 1) * random.uniform(1, 1.5)


def retry_after(header: str | None) -> float | None:
    """The seconds that a Retry-After header asks for, given as a number or a date."""
    try:
        if header and header.replace(".", "", 1).isdigit():
            return float(header)
        return max(0.0, (parsedate_to_datetime(header or "") - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
