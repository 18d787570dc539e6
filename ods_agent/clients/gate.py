"""How many calls a server is sent at once. One that throttles us while others are under way gets fewer."""

import math
import threading
from collections.abc import Callable
from typing import TypeVar

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.threads import time_left

T = TypeVar("T")

_WIDEN_AFTER = 3  # calls that succeed, for each one that may be under way


class Gate:
    def __init__(self, most: int | None) -> None:
        self._most = self._width = most or math.inf
        self._inside = self._successes = 0
        self._change = threading.Condition()

    def through(self, call: Callable[[], T]) -> T:
        """A call that stays throttled beside others is made again among fewer."""
        while True:
            with self._change:
                while self._inside >= self._width and time_left():
                    self._change.wait(0.2)
                self._inside += 1
                is_alone = self._inside == 1
            try:
                result = call()
            except OdsError as error:
                if error.kind is not ErrorKind.THROTTLED or is_alone or not time_left():
                    raise
            else:
                self._widen()
                return result
            finally:
                with self._change:
                    self._inside -= 1
                    self._change.notify_all()

    def narrow(self) -> None:
        """After a throttle."""
        with self._change:
            self._width, self._successes = max(1, min(self._width, self._inside) - 1), 0

    def _widen(self) -> None:
        with self._change:
            self._successes += 1
            if self._successes >= _WIDEN_AFTER * self._width:
                self._width, self._successes = min(self._most, self._width + 1), 0
