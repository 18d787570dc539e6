"""The one exception, and the closed set of things that can go wrong."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum

from ods_agent.core.text import printable


class ErrorKind(StrEnum):
    INVALID_INPUT = "invalid_input"
    MISCONFIGURED = "misconfigured"
    DENIED = "denied"  # by the user's own settings
    NOT_FOUND = "not_found"
    BAD_KEY = "bad_key"
    NO_CREDIT = "no_credit"
    THROTTLED = "throttled"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    UNAVAILABLE = "unavailable"  # reached, but failing
    BLOCKED = "blocked"  # by the other side: a bot check, a login wall, moderation
    TOO_LARGE = "too_large"
    UNREADABLE = "unreadable"
    OVER_BUDGET = "over_budget"
    INTERNAL = "internal"


# Failures that may be gone by the next try.
OUTAGES = frozenset({ErrorKind.THROTTLED, ErrorKind.UNAVAILABLE, ErrorKind.TIMEOUT, ErrorKind.UNREACHABLE})
# Failures of the model that only the user can mend.
MODEL_STOPS = frozenset({ErrorKind.BAD_KEY, ErrorKind.NO_CREDIT, ErrorKind.MISCONFIGURED, ErrorKind.UNREACHABLE})


class OdsError(Exception):
    """A failure of a known kind. Its message is for the user and ends with the next step, where there is one."""

    def __init__(
        self, kind: ErrorKind | str, message: str, *, retry_after: float | None = None, limit: str = ""
    ) -> None:
        super().__init__(kind, message)
        self.kind = ErrorKind(kind)
        self.message = printable(message)  # it may quote a server
        self.retry_after = retry_after
        self.limit = limit  # of the run, such as "max_cost", if that is what was reached

    def __str__(self) -> str:
        return self.message


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence naming the nearest known word, with a leading space, or nothing."""
    nearest = get_close_matches(word, list(known), n=1, cutoff=cutoff)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def how_to_install(extra: str) -> str:
    """Never by the package's name alone, which on a registry may be a stranger's."""
    return f"In the checkout, run: pip install '.[{extra}]'. With none: pip install 'ods-agent[{extra}] @ git+URL'"
