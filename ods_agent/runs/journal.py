"""The journal: every step of a run passes through it, and a step that it already holds is answered from it.

A step is looked up by what it is and what it was given, never by its position. So the same machine, run again over
the same journal, does the same run, in whatever order its threads happen to finish.
"""

import json
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from ods_agent.core.code_version import code_version
from ods_agent.core.errors import MODEL_STOPS, OdsError
from ods_agent.core.keys import Redactor
from ods_agent.core.records import Usage
from ods_agent.core.steps import Recorder, StepKind, with_reply
from ods_agent.core.text import shorten
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.runs.folder import FolderError, RunFolder
from ods_agent.runs.schema import Failure, RunInfo, Step, digest_of
from ods_agent.runs.upgrade import Inheritance

T = TypeVar("T")
Listener = Callable[[dict[str, Any]], None]

_SUMMARY_COLUMNS = 200


class Journal(Recorder):
    def __init__(
        self,
        folder: RunFolder,
        info: RunInfo,
        redactor: Redactor,
        listener: Listener | None = None,
        past: Sequence[Step] = (),
        cancel: threading.Event | None = None,
    ) -> None:
        super().__init__()
        self.folder = folder
        self.info, self.lost = info, list(info.set_aside)
        self.cancel = cancel or threading.Event()
        self._redactor = redactor
        self._listener, self._listener_failed = listener, False
        self._steps = {step.key: step for step in past}
        self._inheritance = Inheritance(self._steps.values() if info.logic_version != code_version() else ())
        self._last_number = max((step.number for step in self._steps.values()), default=0)
        self._asked: Counter[str] = Counter()
        self._failed_in_state: list[Step] = []
        self._inside: ContextVar[tuple[Step, ...]] = ContextVar("inside", default=())
        self._lock = threading.RLock()
        self._began = time.monotonic() - info.usage.seconds
        self._closed = False
        for step in self._steps.values():
            self._count(step)

    def step(
        self,
        kind: StepKind,
        name: str,
        given: Mapping[str, Any],
        returns: type[T],
        perform: Callable[[], T],
        *,
        pure: bool = False,
    ) -> T:
        self._stop_if_cancelled()
        step, known = self._look_up(kind, name, self._plain(given))
        validate: Callable[[Any], T] = _adapter(returns).validate_python  # type: ignore[arg-type]
        with self._lock:
            if inherited := self._inheritance.take(step, known, validate):
                known, pure = inherited, False
        step = self._settle(step, known, perform, pure=pure)
        if step.error:
            self._failed_in_state.append(step)
            if step.error.limit:
                self.add_setback(step.error.limit)
            raise OdsError(step.error.kind, step.error.message, limit=step.error.limit)
        # Even a fresh result is read back from its record, so a first run sees just what a second one will.
        return validate(step.output)

    def warn(self, message: str) -> None:
        message = self._redactor.text(message)
        with self._lock:
            for step in self._inside.get():
                step.warnings.append(message)
            if message not in self.warnings:
                self.warnings.append(message)
                self.note("warning", message=message)

    def add_setback(self, name: str) -> None:
        with self._lock:
            self.setbacks.add(name)
            for step in self._inside.get():
                step.setbacks = sorted({*step.setbacks, name})

    def note(self, event: str, **details: Any) -> None:
        entry = self._event(event, details)
        with self._lock:
            if not self._closed:
                self.folder.add_event(entry)
                self._tell(entry)

    def show(self, event: str, **details: Any) -> None:
        self._stop_if_cancelled()  # a draft is one long step
        with self._lock:
            if self._closed:  # so that a long step which outlives the run stops too
                raise FolderError("The run has ended.")
            self._tell(self._event(event, details))

    def _stop_if_cancelled(self) -> None:
        if self.cancel.is_set():
            raise KeyboardInterrupt  # the run ends just as after Ctrl-C

    def _event(self, event: str, details: dict[str, Any]) -> dict[str, Any]:
        entry = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "event": event, "state": self.info.state}
        return entry | dict(self._plain(details))

    def _tell(self, entry: dict[str, Any]) -> None:
        try:
            if self._listener:
                self._listener(entry | {"run_id": self.info.run_id})
        except Exception as error:  # the caller's own bug must not cost the run
            if not self._listener_failed:
                self._listener_failed = True
                self.warn(f"The on_event callback raised {type(error).__name__}: {error}. The run went on.")

    def enter(self, state: str) -> None:
        self._failed_in_state = []
        self.update(state=state)
        self.note("state_entered")

    def update(self, **changes: Any) -> None:
        with self._lock:
            self.info = self.info.model_copy(update={**changes, "usage": self.usage()})
            self.folder.save_info(self.info)

    def save_promises(self) -> None:
        with self._lock:
            if self._closed:  # so that no call is sent which the record does not know of
                raise FolderError("The run has ended.")
            self.update(set_aside=[*self.lost, *self.promised])

    def reopen_failures(self) -> None:
        """The calls that failed in this state have stopped the run, so they are not finished."""
        for step in self._failed_in_state:
            step.finished = False
            self.folder.save_step(step)

    def close(self) -> None:
        """Threads that outlive the run, as after Ctrl-C, start and write nothing more."""
        with self._lock:
            self._closed = True

    def usage(self) -> Usage:
        return super().usage().model_copy(update={"seconds": round(time.monotonic() - self._began, 2)})

    def _count(self, step: Step) -> None:
        if step.kind == "model" and step.output:
            self._spent = with_reply(self._spent, step.output)

    def _look_up(self, kind: StepKind, name: str, given: dict[str, Any]) -> tuple[Step, Step | None]:
        """A blank record for this step, and the one that the journal already has, if any."""
        parent = next(reversed(self._inside.get()), None)
        digest = digest_of(parent, kind, name, given)
        with self._lock:
            if self._closed:
                raise FolderError("The run has ended.")
            self._asked[digest] += 1  # the same call made twice is two steps
            key = f"{digest}-{self._asked[digest]}"
            known = self._steps.get(key)
            self._last_number += not known
            number = known.number if known else self._last_number
        where: dict[str, Any] = {"state": self.info.state, "parent": parent and parent.number}
        return Step(
            number=number, kind=kind, name=name, key=key, input=given, started=datetime.now(UTC), **where
        ), known

    def _settle(self, step: Step, known: Step | None, perform: Callable[[], Any], *, pure: bool) -> Step:
        if known and known.finished and not pure:
            for warning in known.warnings:
                self.warn(warning)
            for setback in known.setbacks:
                self.add_setback(setback)
            return known
        self._perform(step, perform)
        return step

    def _perform(self, step: Step, perform: Callable[[], Any]) -> None:
        about = {"step": step.number, "kind": step.kind, "name": step.name, "input": input_summary(step)}
        self.note("step_started", **about)
        began, outside = time.monotonic(), self._inside.set((*self._inside.get(), step))
        try:
            output = perform()
        except OdsError as error:
            step.error = Failure(kind=error.kind, message=self._redactor.text(error.message), limit=error.limit)
            step.summary = step.error.message
            step.finished = not self._awaits_the_user(step)
        else:
            # Only a skill can bring in a new secret. Other results must stay usable, as a field named "token" may be.
            step.output = self._plain(output, by_name=step.kind == "skill")
            step.summary = _brief(self._redactor.text(str(getattr(output, "summary", step.output))))
            step.decided_by = getattr(output, "decided_by", None)
        finally:
            self._inside.reset(outside)
        step.seconds = round(time.monotonic() - began, 3)
        with self._lock:
            if not self._closed:
                self._keep(step)
        error_kind = step.error and step.error.kind
        self.note(
            "step_finished",
            **about,
            output=step.summary,
            error=error_kind,
            decided_by=step.decided_by,
            seconds=step.seconds,
        )

    def _awaits_the_user(self, step: Step) -> bool:
        """A resume tries such a step again, even if the run was killed before it could stop."""
        if not (step.error and step.error.kind in MODEL_STOPS):
            return False
        inner = [failed for failed in self._failed_in_state if failed.parent == step.number]
        return step.kind == "model" or any(not failed.finished for failed in inner)

    def _keep(self, step: Step) -> None:
        """A pure step that came out as before keeps its first record, and so its true times."""
        known = self._steps.get(step.key)
        if not (known and known.finished and (known.output, known.error) == (step.output, step.error)):
            self.folder.save_step(step)
            self._steps[step.key] = step
            self._count(step)

    def _plain(self, value: Any, *, by_name: bool = True) -> Any:
        return self._redactor.data(to_jsonable_python(value, fallback=str), by_name=by_name)


def input_summary(step: Step) -> str:
    """A step's first input, which is the one that tells it from its neighbours."""
    if step.kind == "model":
        return f"{sum(len(message['content']) for message in step.input['messages']):,} characters"
    first = next(iter(step.input.values()), "")
    first = first.get("url", first) if isinstance(first, dict) else first
    return _brief(first if isinstance(first, str) else json.dumps(first, ensure_ascii=False))


def _brief(text: str) -> str:
    """Summaries are shown and logged before any review, so a page's secrets are kept out of them here."""
    return shorten(without_private_parts(text[: 5 * _SUMMARY_COLUMNS]), _SUMMARY_COLUMNS)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
