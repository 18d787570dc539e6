"""From an address to all of its text: past stubs that forward, through a browser if need be, to the last page."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import dropwhile

from ods_agent.clients.http import Reply
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.processes import WORTH_A_WORKER, WorkerCrashedError, workers
from ods_agent.core.records import Page
from ods_agent.core.threads import before_deadline, share_of_time, time_left, turn_to_compute
from ods_agent.evidence.places import place_mark
from ods_agent.sources.formats.decoding import decode
from ods_agent.sources.formats.detection import binary_format
from ods_agent.sources.formats.html.emptiness import SHORT_PAGE, EmptyShell
from ods_agent.sources.web.onward import Exits, NextPage, is_same_title, page_number, page_with_exits
from ods_agent.sources.web.page_requests import PageRequests

MOST_FORWARDS, MOST_PAGES = 5, 10
TOO_SLOW = "It took too long to read. Raise ODS_FETCH__TIMEOUT."

_Read = tuple[Page, NextPage | None]


class Article:
    def __init__(self, get: Callable[[str, str | None], Reply], requests_of: Callable[[str], PageRequests]) -> None:
        """`get` takes an address and, if it must stay on a site, an address on that."""
        self._get, self._requests_of = get, requests_of
        self.may_be_kept = True  # in the cache

    def read(self, url: str) -> Page:
        first, following = self._arrive(url)
        number, texts = page_number(first.url) or 1, [first.text]
        seen = set(first.text.split("\n\n"))
        while following:
            number += 1
            if len(texts) == MOST_PAGES:
                first.unread.append(f"It goes on past {MOST_PAGES} pages. Give {following.url} as a source too.")
                break
            try:
                with share_of_time(0.9):  # so that what has been read is not lost with it
                    last, after = self._arrive(following.url, first.url, number)
            except (OdsError, TimeoutError) as error:
                first.unread.append(f"Page {number} ({following.url}) is missing. {str(error) or TOO_SLOW}")
                self.may_be_kept = False
                break
            new = list(dropwhile(seen.__contains__, last.text.split("\n\n")))  # less a repeated headline
            if not new or not (following.is_numbered or is_same_title(first.title, last.title)):
                break
            seen.update(new)
            texts.append("\n\n".join([place_mark(f"page {number}"), *new]))
            first.unread += last.unread
            first.links = [link for link in first.links if link.url not in (following.url, last.url)]
            following = after
        return first.model_copy(update={"text": "\n\n".join(texts)})

    def _arrive(self, url: str, site: str | None = None, number: int | None = None) -> _Read:
        for _ in range(MOST_FORWARDS + 1):
            reply = self._get(url, site)
            self.may_be_kept &= "no-store" not in reply.headers.get("Cache-Control", "").lower()
            found = before_deadline(partial(self._examine, reply, number or page_number(reply.url) or 1))
            if not isinstance(found, str):
                return found
            url = found
        raise OdsError(ErrorKind.UNREADABLE, f"It forwards more than {MOST_FORWARDS} times.")

    def _examine(self, reply: Reply, number: int) -> _Read | str:
        """The page, or the address that it forwards to."""
        content_type = reply.headers.get("Content-Type", "")
        page, exits = _parsed(Exits(reply.url, number), reply.body, content_type)
        if isinstance(page, Page):
            return exits.forwarded_to(is_stub=len(page.text) < SHORT_PAGE) or (page, exits.following)
        if page.kind == ErrorKind.UNREADABLE and (target := exits.forwarded_to(is_stub=True)):
            return target
        if not isinstance(page, EmptyShell):
            raise page
        from ods_agent.sources.web.browser import render  # seldom needed, and it brings asyncio

        page = render(reply.url, decode(reply.body, content_type), self._requests_of(reply.url))
        self.may_be_kept &= not page.unread
        return page, exits.following


def _parsed(exits: Exits, body: bytes, content_type: str) -> tuple[Page | OdsError, Exits]:
    """A PDF is read by a worker, since a stranger's may crash PDFium. So is a large page, if a worker is free."""
    kind, read = binary_format(body), partial(page_with_exits, exits, body, content_type)
    if kind == "pdf" or (len(body) > WORTH_A_WORKER and not workers.is_full()):
        try:
            return workers.call(read, time_left() + 1, threading.Event())  # so a hang meets the page's deadline first
        except WorkerCrashedError:
            raise OdsError(ErrorKind.UNREADABLE, "Its reader crashed.") from None
    if kind:
        return read()
    with turn_to_compute():
        return read()
