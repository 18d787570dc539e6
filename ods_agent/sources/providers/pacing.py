"""Keeping to a service's rate limit across all the threads of this process."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import Empty, PriorityQueue

from ods_agent.core.threads import time_left

_lock = threading.Lock()
_tickets: dict[Hashable, PriorityQueue[float]] = {}  # for each service, when each idle ticket may be used again


class NoTurn(Exception):
    """The deadline would pass before the limit allows another request."""


@dataclass(frozen=True)
class Rate:
    """At most `requests` at once, and in any span of `seconds`."""

    requests: int
    seconds: float

    @contextmanager
    def turn(self, service: Hashable, check: Callable[[], None]) -> Iterator[None]:
        """Wait for a ticket. Its pause starts when the request ends, so delays on the way cannot shorten it.

        `check` raises to give up the place in the queue, which then costs those behind it nothing.
        """
        with _lock:
            if (service, self) not in _tickets:
                _tickets[service, self] = PriorityQueue()
                for _ in range(self.requests):
                    _tickets[service, self].put(0.0)
            tickets = _tickets[service, self]
        try:
            ready = tickets.get(timeout=min(time_left(), 86_400))
        except Empty:
            raise NoTurn from None
        try:
            check()
            if (wait := ready - time.monotonic()) > 0:
                if wait >= time_left():
                    raise NoTurn
                time.sleep(wait)
            check()
            try:
                yield
            finally:
                ready = time.monotonic() + self.seconds
        finally:
            tickets.put(ready)
