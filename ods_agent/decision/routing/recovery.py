"""What to do after a skill has failed, from the kind of its error alone."""

from typing import Literal

from ods_agent.core.errors import ErrorKind
from ods_agent.core.records import Decision

_MAY_PASS = {ErrorKind.THROTTLED, ErrorKind.TIMEOUT, ErrorKind.UNAVAILABLE, ErrorKind.UNREACHABLE}
_FOR_THE_USER = {
    ErrorKind.DENIED,
    ErrorKind.MISCONFIGURED,
    ErrorKind.BAD_KEY,
    ErrorKind.NO_CREDIT,
    ErrorKind.OVER_BUDGET,
}
_MOST_SKILLS = 2


class Recovery(Decision):
    action: Literal["retry", "another", "stop"]


def recover(kind: ErrorKind, failed: list[str], *, side_effects: bool) -> Recovery:
    """`failed` names the skill of each failed call so far."""
    if kind in _FOR_THE_USER:
        return Recovery(action="stop", reason=f"stop: only the user can mend {kind}")
    if side_effects:
        return Recovery(action="stop", reason=f"stop: after {kind}, its side effect may already have happened")
    if kind in _MAY_PASS and failed.count(failed[-1]) == 1:
        return Recovery(action="retry", reason=f"retry: {kind} may pass")
    if len(set(failed)) < _MOST_SKILLS:
        return Recovery(action="another", reason=f"try another skill after {kind}")
    return Recovery(action="stop", reason="stop: two skills have failed")
