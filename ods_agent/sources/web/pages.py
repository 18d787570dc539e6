"""Reading a page that a stranger may have written."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from urllib.parse import urlsplit

from ods_agent.clients.guard import GuardedClient
from ods_agent.clients.http import Reply
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.threads import before_deadline, stop_waiting, time_left, time_limit
from ods_agent.sources.formats import read_page
from ods_agent.sources.web.cache import PageCache
from ods_agent.sources.web.robots import Robots

_visitor: ContextVar[object] = ContextVar("visitor", default=None)


class _Turns:
    """Lets only so many visitors be at one host. A visitor is at one host at a time, so none can block another."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._hosts: dict[object, str | None] = {}
        self._changed = threading.Condition()

    @contextmanager
    def visit(self) -> Iterator[None]:
        token = _visitor.set(object())
        with self._changed:
            self._hosts[_visitor.get()] = None
        try:
            yield
        finally:
            self.leave()
            _visitor.reset(token)

    def go_to(self, url: str) -> None:
        visitor, host = _visitor.get(), urlsplit(url).netloc.rpartition("@")[2].lower()
        with self._changed:
            if self._hosts.get(visitor, host) == host:
                return
            self._hosts[visitor] = None
            self._changed.notify_all()
            while list(self._hosts.values()).count(host) >= self._limit and time_left():
                self._changed.wait(min(0.2, time_left()))
            if visitor not in self._hosts or not time_left():
                raise TimeoutError
            self._hosts[visitor] = host

    def leave(self) -> None:
        with self._changed:
            self._hosts.pop(_visitor.get(), None)
            self._changed.notify_all()


class PageClient(GuardedClient):
    attempts = 2

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._robots = Robots(settings)
        self._cache = PageCache(settings)
        self._turns = _Turns(settings.fetch.per_host)

    def read(self, url: str, *, fresh: bool = False) -> Page:
        if fresh:
            self._cache.forget(url)  # even if it can no longer be read
        elif page := self._cache.get(url):
            return page
        try:
            reply, page = self._fetch(url)
        except TimeoutError:
            raise OdsError(ErrorKind.TIMEOUT, "It took too long to read. Raise ODS_FETCH__TIMEOUT.") from None
        if "no-store" not in reply.headers.get("Cache-Control", "").lower():
            self._cache.put(url, page)
        return page

    def failure(self, reply: Reply) -> OdsError | None:
        if reply.status in (401, 402, 403, 451):
            return OdsError(ErrorKind.BLOCKED, f"The site blocks this page (HTTP {reply.status}).")
        return super().failure(reply)

    def _fetch(self, url: str) -> tuple[Reply, Page]:
        with self._turns.visit():
            try:
                self._turns.go_to(url)  # before the page's time starts, or pages that hang would use it up
            except ValueError:
                raise OdsError(ErrorKind.INVALID_INPUT, "That is not a valid address.") from None
            with time_limit(self.timeout):
                reply = self.request("GET", url)
                self._turns.leave()
                stop_waiting()
                content_type = reply.headers.get("Content-Type", "")
                return reply, before_deadline(lambda: read_page(reply.url, reply.body, content_type))

    def _admit(self, url: str) -> None:
        super()._admit(url)
        self._turns.go_to(url)
        self._robots.check(url)
