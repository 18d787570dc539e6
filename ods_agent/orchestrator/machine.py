"""The loop."""

import traceback
from collections.abc import Callable, Mapping

from ods_agent.core.errors import OdsError
from ods_agent.core.records import Result
from ods_agent.orchestrator.limits import on_the_clock
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.save_result import Interrupted, conclude, make_findable, stop
from ods_agent.orchestrator.states import fetch_detail, need_more_check, report, search, task_parse
from ods_agent.orchestrator.transitions import TRANSITIONS, State
from ods_agent.runs.folder import FolderError

HANDLERS: dict[State, Callable[[Run], State]] = {
    State.TASK_PARSE: task_parse.handle,
    State.SEARCH: search.handle,
    State.FETCH_DETAIL: fetch_detail.handle,
    State.NEED_MORE_CHECK: need_more_check.handle,
    State.REPORT: report.handle,
}


def drive(run: Run, handlers: Mapping[State, Callable[[Run], State]] = HANDLERS) -> Result:
    """Take a run from its first state to a result. However it ends, it ends with a named reason."""
    state = State.TASK_PARSE
    try:
        run.journal.folder.prepare()
        make_findable(run)
        while state is not State.DONE:
            run.journal.enter(state)
            with on_the_clock(run, state):
                following = handlers[state](run)
            if following not in TRANSITIONS[state]:
                raise RuntimeError(f"{state} may not lead to {following}")
            state = following
        return conclude(run)
    except KeyboardInterrupt:
        raise Interrupted(stop(run, "interrupted", "It was interrupted.")) from None
    except FolderError as error:
        return stop(run, "cannot_write", str(error))
    except OdsError as error:
        return stop(run, error.kind, error.message)
    except Exception as error:
        message = f"A bug in ods: {type(error).__name__}: {error}. The traceback is in events.jsonl."
        return stop(run, "internal", message, traceback.format_exc())
    finally:
        run.journal.close()
