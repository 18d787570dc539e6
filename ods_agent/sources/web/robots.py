"""robots.txt, as RFC 9309 has it, and its Crawl-delay."""

import threading
import time
from concurrent.futures import Future
from contextvars import Context
from functools import partial
from urllib.parse import urlsplit

import requests
from protego import Protego

from ods_agent.clients.guard import GuardedClient
from ods_agent.clients.http import PRODUCT, Reply
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.threads import start, time_left

_KEPT_SECONDS = 24 * 3600
_MOST_ORIGINS = 1000
_PARSED_BYTES = 512 * 1024
_WAITING_SHARE = 0.8  # of a page's time; the rest is for reading it

_turn_lock = threading.Lock()
_next_turns: dict[str, float] = {}  # by site, for the whole process


def wait_out(delay: float, site: str) -> None:
    """Keep `delay` seconds between the pages of a site. One whose turn would come too late fails at once."""
    with _turn_lock:
        now = time.monotonic()
        for past in [other for other, turn in _next_turns.items() if turn <= now]:
            del _next_turns[past]
        wait = _next_turns.get(site, now) - now
        if wait > _WAITING_SHARE * time_left():
            message = (
                f"The robots.txt of {site} asks for {delay:g} s between pages (Crawl-delay), so this one's turn "
                "would come too late. Ask again later, or raise ODS_FETCH__TIMEOUT."
            )
            raise OdsError(ErrorKind.THROTTLED, message, retry_after=max(wait, time_left()))
        _next_turns[site] = now + wait + delay
    time.sleep(wait)


class Robots(GuardedClient):
    attempts = 1  # a failure is not remembered, so the page's own retry asks again

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._lock = threading.Lock()
        self._known: dict[str, tuple[float, Future[Protego]]] = {}

    def check(self, url: str) -> float:
        """The site's Crawl-delay. Raises if it does not let us read `url`, or cannot be asked."""
        address = urlsplit(url)
        rules = self._rules(f"{address.scheme}://{address.netloc}").result(time_left())
        if not rules.can_fetch(url, PRODUCT):
            raise OdsError(ErrorKind.BLOCKED, f"The robots.txt of {address.netloc} does not allow reading this page.")
        return rules.crawl_delay(PRODUCT) or 0

    def failure(self, reply: Reply) -> OdsError | None:
        if reply.status >= 500 and (failure := super().failure(reply)):
            message = f"{self._name(reply.url)} fails to serve its robots.txt (HTTP {reply.status}). Try again later."
            return OdsError(failure.kind, message, retry_after=failure.retry_after)
        return None

    def _rules(self, origin: str) -> Future[Protego]:
        with self._lock:
            expires, rules = self._known.pop(origin, (0.0, None))
            if not rules or expires < time.monotonic() or (rules.done() and rules.exception()):
                # In a context of its own: the first reader's deadline must not cut it short for the others.
                expires, rules = time.monotonic() + _KEPT_SECONDS, Context().run(start, partial(self._fetch, origin))
            self._known[origin] = expires, rules
            if len(self._known) > _MOST_ORIGINS:
                del self._known[next(iter(self._known))]
            return rules

    def _fetch(self, origin: str) -> Protego:
        try:
            reply = self.request("GET", f"{origin}/robots.txt")
        except OdsError as error:
            if error.kind != ErrorKind.UNREADABLE:  # redirects without end count as no file
                raise
            return Protego.parse("")
        return Protego.parse(reply.body.decode("utf-8-sig", "replace") if reply.status < 300 else "")

    def _read(self, response: requests.Response) -> bytes:
        body: bytes = b""
        for chunk in response.iter_content(_PARSED_BYTES):
            body += chunk
            if len(body) >= _PARSED_BYTES:
                body = body.rpartition(b"\n")[0]  # half a rule would say something else
                break
        return body
