"""The states, and the only moves between them."""

from enum import StrEnum


class State(StrEnum):
    TASK_PARSE = "task_parse"
    SEARCH = "search"
    FETCH_DETAIL = "fetch_detail"
    NEED_MORE_CHECK = "need_more_check"
    REPORT = "report"
    DONE = "done"


TRANSITIONS: dict[State, set[State]] = {
    State.TASK_PARSE: {State.SEARCH, State.FETCH_DETAIL, State.REPORT},
    State.SEARCH: {State.FETCH_DETAIL},
    State.FETCH_DETAIL: {State.NEED_MORE_CHECK, State.REPORT},
    State.NEED_MORE_CHECK: {State.SEARCH, State.FETCH_DETAIL, State.REPORT},
    State.REPORT: {State.DONE},
}
