"""Calling a function in a worker process, which has a core to itself and may hang or crash at no cost to us.

`multiprocessing` will not do. It runs the main program again in each worker, which a program that embeds ods may not
allow for, and its pools lose all their work with one worker.
"""

import atexit
import faulthandler
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import IO, Any, TypeVar, cast

from ods_agent.core.threads import start, time_left, time_limit

T = TypeVar("T")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MOST_WORKERS = max(2, _CORES)  # even on one core, the others should not wait for one that hangs
WORTH_A_WORKER = 1_000_000  # bytes to parse; with fewer, the time that workers take to start is not won back
_POLL_SECONDS = 0.1
_IDLE_SECONDS = 1
_ALARM_STATUS = 1  # with which faulthandler exits
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_READY = b"ready to work\n"
_reset_alarm: ContextVar[Callable[[], None] | None] = ContextVar("reset_alarm", default=None)


class WorkerHungError(Exception):
    pass


class WorkerCrashedError(Exception):
    pass


def sign_of_life() -> None:
    """Work that may rightly take long calls this whenever it has got a step further."""
    if reset := _reset_alarm.get():
        reset()


def call_on_thread(work: Callable[[], T], patience: float, cancel: threading.Event) -> T:
    """As `workers.call`, with no process to start. But a crash, or native code that never yields, stops us too.

    Work that hangs cannot be ended, and is left behind.
    """
    signs = [time.monotonic()]

    def watched() -> T:
        _reset_alarm.set(lambda: signs.append(time.monotonic()))
        return work()

    future = start(watched)
    while not _is_done_soon(future, cancel):
        if time.monotonic() - signs[-1] > patience:
            raise WorkerHungError
    return future.result()


def _is_done_soon(future: Future[Any], cancel: threading.Event) -> bool:
    if wait([future], min(_POLL_SECONDS, time_left())).done:
        return True
    if cancel.is_set() or not time_left():
        raise TimeoutError
    return False


def _inheritance() -> tuple[list[str], dict[str, str]]:
    return list(sys.path), dict(os.environ)


class _Worker:
    def __init__(self) -> None:
        if getattr(sys, "frozen", False) or not sys.executable:
            raise OSError("There is no Python to start.")
        self.inherited, self.idle_since = _inheritance(), 0.0
        # In a group of its own, it gets no Ctrl-C, and can be ended with whatever it has started.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._requests, self._replies = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self._is_ready = False

    def call(self, work: Callable[[], Any], patience: float, cancel: threading.Event) -> tuple[Any, Exception | None]:
        """What the work returned, or what it raised."""
        began = time.monotonic()
        exchange = start(partial(self._exchange, work, patience))
        while not _is_done_soon(exchange, cancel):
            pass
        try:
            return exchange.result()
        except (OSError, EOFError, pickle.UnpicklingError):
            if not self._is_ready:
                raise OSError("The worker did not start.") from None
            self.end()
            if self._process.returncode == _ALARM_STATUS and time.monotonic() - began >= patience:
                raise WorkerHungError from None
            raise WorkerCrashedError from None

    def _exchange(self, work: Callable[[], Any], patience: float) -> tuple[Any, Exception | None]:
        if not self._is_ready:  # Python may print something as it starts
            self._is_ready = any(line.endswith(_READY) for line in self._replies)
        pickle.dump((work, patience, time_left()), self._requests)
        self._requests.flush()
        outcome: tuple[Any, Exception | None] = pickle.load(self._replies)
        return outcome

    def end(self) -> None:
        if self._process.returncode is not None:  # its number may be another's by now
            return
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


class _Pool:
    """One for the whole program. A worker is started when it is needed, and ended soon after."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock, self._places = threading.Condition(), threading.Semaphore(MOST_WORKERS)
        self._busy: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._is_closed = self._is_watched = False

    def call(self, work: Callable[[], T], patience: float, cancel: threading.Event) -> T:
        """The result of `work`, which must pickle. Where no process can be started, it is done on a thread.

        It has hung after `patience` seconds with no `sign_of_life`. At the deadline, or once `cancel` is set, its
        worker is ended and `TimeoutError` is raised.
        """
        while not self._places.acquire(timeout=_POLL_SECONDS):
            if cancel.is_set() or not time_left():
                raise TimeoutError
        try:
            result, error = self._in_worker(work, patience, cancel)
        except TimeoutError:
            raise
        except OSError:
            return call_on_thread(work, patience, cancel)
        finally:
            self._places.release()
        if error:
            raise error
        return cast(T, result)

    def is_full(self) -> bool:
        """Whether a call would have to wait."""
        return len(self._busy) >= MOST_WORKERS

    def close(self) -> None:
        """For a program that is about to exit."""
        with self._lock:
            self._is_closed = True
            for worker in [*self._busy, *self._idle]:
                worker.end()
            self._busy, self._idle = set(), []

    def _in_worker(
        self, work: Callable[[], Any], patience: float, cancel: threading.Event
    ) -> tuple[Any, Exception | None]:
        with self._lock:
            if self._is_closed or cancel.is_set():
                raise TimeoutError
            self._end_idle(lambda worker: worker.inherited != _inheritance())
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy.add(worker)
        try:
            outcome = worker.call(work, patience, cancel)
        except BaseException:
            with self._lock:
                if self._is_closed:
                    raise TimeoutError from None
                self._busy.remove(worker)
                worker.end()
            raise
        with self._lock:
            if not self._is_closed:
                self._rest(worker)
        return outcome

    def _rest(self, worker: _Worker) -> None:
        self._busy.remove(worker)
        self._idle.append(worker)
        worker.idle_since = time.monotonic()
        if not self._is_watched:
            self._is_watched = True
            start(self._watch_idle)

    def _watch_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._lock.wait(_IDLE_SECONDS / 2)
                self._end_idle(lambda worker: time.monotonic() - worker.idle_since > _IDLE_SECONDS)
            self._is_watched = False

    def _end_idle(self, is_due: Callable[[_Worker], bool]) -> None:
        for worker in list(filter(is_due, self._idle)):
            self._idle.remove(worker)
            worker.end()


workers = _Pool()
atexit.register(workers.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=workers.reset)


def serve() -> None:
    """A worker's main program."""
    gc.set_threshold(50_000, 20, 20)  # parsing makes many objects and few cycles
    # A reader that prints, or asks for input, must not get at our pipes.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)
    if hasattr(os, "register_at_fork"):  # nor may a process that it forks keep one open after we have ended
        os.register_at_fork(after_in_child=partial(os.dup2, nowhere, replies.fileno()))
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()
    start(partial(_listen, requests, waiting))
    reply = _READY
    try:
        while True:
            replies.write(reply)
            replies.flush()
            work, patience, seconds = waiting.get()
            # This alarm ends the process even while native code holds the interpreter.
            _reset_alarm.set(partial(faulthandler.dump_traceback_later, patience, exit=True, file=nowhere))
            sign_of_life()
            reply = _outcome_of(work, seconds)
            faulthandler.cancel_dump_traceback_later()
    finally:
        os._exit(0)


def _outcome_of(work: Callable[[], Any], seconds: float) -> bytes:
    try:
        with time_limit(seconds):
            return pickle.dumps((work(), None))
    except Exception as error:
        return pickle.dumps((None, error))
    finally:
        sys.stdout.flush()


def _listen(requests: IO[bytes], waiting: queue.SimpleQueue[Any]) -> None:
    """The pipe closes however the program ends, even if it is killed. Then the worker ends too."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        os._exit(0)
