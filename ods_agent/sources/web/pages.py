"""Reading a page that a stranger may have written."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from urllib.parse import urlsplit

import requests

from ods_agent.clients.guard import GuardedClient
from ods_agent.clients.http import Reply
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page, Redact
from ods_agent.core.threads import stop_waiting, time_left, time_limit
from ods_agent.evidence.scope import site_of
from ods_agent.evidence.secrets import redacted_page
from ods_agent.sources.web.cache import PageCache
from ods_agent.sources.web.page_requests import BLOCKING_STATUSES, PageRequests
from ods_agent.sources.web.robots import Robots, wait_out
from ods_agent.sources.web.services import paced, read_through_api

_visitor: ContextVar[object] = ContextVar("visitor", default=None)
_site: ContextVar[str | None] = ContextVar("site", default=None)
_languages: ContextVar[str] = ContextVar("languages", default="")
_waited_for: ContextVar[set[str]] = ContextVar("waited_for")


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
            self._leave()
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

    def step_out(self) -> None:
        """Free the host, while the visitor may yet go on."""
        with self._changed:
            self._hosts[_visitor.get()] = None
            self._changed.notify_all()

    def _leave(self) -> None:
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

    def read(self, url: str, level: Redact = "secrets", *, fresh: bool = False, languages: str = "") -> Page:
        """`languages` is sent as Accept-Language."""
        if fresh:
            self._cache.forget(url, level, languages)  # even if it can no longer be read
        elif page := self._cache.get(url, level, languages):
            return page
        from ods_agent.sources.web.article import TOO_SLOW, Article  # late, as the readers are

        article = Article(partial(self._get, languages), partial(PageRequests, self.settings, self._robots))
        try:
            with paced(url), self._turns.visit():
                self._wait_for_turn(url)  # before the page's time starts, or pages that hang would use it up
                with time_limit(self.timeout):
                    page = read_through_api(url, self.settings) or article.read(url)
        except TimeoutError:
            raise OdsError(ErrorKind.TIMEOUT, TOO_SLOW) from None
        page = redacted_page(page, level)
        if article.may_be_kept:
            self._cache.put(url, level, page, languages)
        return page

    def failure(self, reply: Reply) -> OdsError | None:
        if reply.status in BLOCKING_STATUSES:
            return OdsError(ErrorKind.BLOCKED, f"The site blocks this page (HTTP {reply.status}).")
        return super().failure(reply)

    def _wait_for_turn(self, url: str) -> None:
        try:
            self._turns.go_to(url)
        except ValueError:
            raise OdsError(ErrorKind.INVALID_INPUT, "That is not a valid address.") from None

    def _get(self, languages: str, url: str, site: str | None) -> Reply:
        """With `site`, an address on it, no redirect may lead elsewhere."""
        site_token, languages_token = _site.set(site), _languages.set(languages)
        try:
            reply = self.request("GET", url)
        finally:
            _site.reset(site_token)
            _languages.reset(languages_token)
        self._turns.step_out()
        stop_waiting()
        return reply

    def _introduction(self, url: str) -> dict[str, str]:
        return super()._introduction(url) | ({"Accept-Language": _languages.get()} if _languages.get() else {})

    def _follow(self, request: requests.Request, opened: list[requests.Response]) -> Reply:
        _waited_for.set(set())  # a request and its redirects take one turn at a site
        return super()._follow(request, opened)

    def _admit(self, url: str) -> None:
        super()._admit(url)
        if (site := _site.get()) and site_of(url) != site_of(site):
            raise OdsError(ErrorKind.DENIED, "It leads to another site.")
        self._turns.go_to(url)
        if (delay := self._robots.check(url)) and (host := urlsplit(url).netloc) not in _waited_for.get():
            _waited_for.get().add(host)
            wait_out(delay, host)
