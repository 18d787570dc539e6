"""Work side by side and under deadlines, on threads that never keep the process alive."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from typing import TypeVar

T = TypeVar("T")
Item = TypeVar("Item")

_WIDTH = 16
_LONGEST_TURN = 2  # seconds
_POLL_SECONDS = 0.2
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_no_longer_waiting: ContextVar[threading.Event | None] = ContextVar("no_longer_waiting", default=None)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Set a deadline for the work inside, threads included. An outer deadline that is nearer still holds."""
    token = _deadline.set(min(_deadline.get(), math.inf if seconds is None else time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def share_of_time(share: float) -> AbstractContextManager[None]:
    """The work inside may take this share of the time that is left."""
    return time_limit(time_left() * share)


def time_left() -> float:
    return max(0.0, _deadline.get() - time.monotonic())


def start(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return future


def start_watching(work: Callable[[], T]) -> tuple[Future[T], threading.Event]:
    """As `start`, with an event that is set when the work calls `stop_waiting`."""
    event = threading.Event()
    token = _no_longer_waiting.set(event)
    try:
        return start(work), event
    finally:
        _no_longer_waiting.reset(token)


def stop_waiting() -> None:
    """Say that a server has answered, and that only our own work is left."""
    if event := _no_longer_waiting.get():
        event.set()


def finish(future: Future[T]) -> T:
    _wait_for(future)
    return future.result()


def _wait_for(future: Future[T]) -> None:
    while not future.done():
        wait([future], _longest_wait())


def before_deadline(work: Callable[[], T]) -> T:
    """The result of `work`, or `TimeoutError` at the deadline, even if it is stuck in a system call."""
    if not time_left():
        raise TimeoutError
    future = start(work)
    while not wait([future], min(_longest_wait(), time_left())).done:
        if not time_left():
            raise TimeoutError
    return future.result()


def _longest_wait() -> float:
    """Windows delivers Ctrl-C only between waits, and only to the main thread."""
    return _POLL_SECONDS if threading.current_thread() is threading.main_thread() else 60


class _Processor:
    """Threads that compute at once spend much of their time handing over the interpreter, and each holds its memory."""

    def __init__(self) -> None:
        self._lock, self._taken = threading.Lock(), 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One at a time, but nobody waits behind a job that has already taken long."""
        while not (ours := self._lock.acquire(timeout=_POLL_SECONDS)):
            if time.monotonic() - self._taken > _LONGEST_TURN or not time_left():
                break
        if ours:
            self._taken = time.monotonic()
        try:
            yield
        finally:
            if ours:
                self._lock.release()


turn_to_compute = _Processor().turn


def side_by_side(work: Callable[[Item], T], items: Iterable[Item]) -> list[T]:
    """The results in the order of `items`, whichever finished first.

    A failure is raised only once the others have ended, or what they are paying for would go unrecorded.
    """
    futures: list[Future[T]] = []
    for item in items:
        if len(futures) >= _WIDTH:
            _wait_for(futures[-_WIDTH])
        futures.append(start(partial(work, item)))
    for future in futures:
        _wait_for(future)
    return [future.result() for future in futures]
