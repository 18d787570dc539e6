"""From an address to all of its text: past stubs that forward, through a browser if need be, to the last page."""

from collections.abc import Callable
from functools import partial
from itertools import dropwhile

from lxml.html import HtmlElement

from ods_agent.clients.http import Reply
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.threads import before_deadline, share_of_time, turn_to_compute
from ods_agent.evidence.places import place_mark
from ods_agent.sources.formats import read_page
from ods_agent.sources.formats.decoding import decode
from ods_agent.sources.formats.detection import binary_format, text_format
from ods_agent.sources.formats.html.emptiness import SHORT_PAGE, EmptyShell
from ods_agent.sources.formats.html.parsing import parse
from ods_agent.sources.web.browser import render
from ods_agent.sources.web.onward import forwarded_to, is_same_title, next_page, page_number
from ods_agent.sources.web.page_requests import PageRequests

MOST_FORWARDS, MOST_PAGES = 5, 10
TOO_SLOW = "It took too long to read. Raise ODS_FETCH__TIMEOUT."

_Read = tuple[Page, HtmlElement | None]


class Article:
    def __init__(self, get: Callable[[str, str | None], Reply], requests_of: Callable[[str], PageRequests]) -> None:
        """`get` takes an address and, if it must stay on a site, an address on that."""
        self._get, self._requests_of = get, requests_of
        self.may_be_kept = True  # in the cache

    def read(self, url: str) -> Page:
        first, tree = self._arrive(url, None)
        last, number, texts = first, page_number(first.url) or 1, [first.text]
        seen = set(first.text.split("\n\n"))
        while tree is not None and (following := next_page(tree, last.url, number)):
            number += 1
            if len(texts) == MOST_PAGES:
                first.unread.append(f"It goes on past {MOST_PAGES} pages. Give {following.url} as a source too.")
                break
            try:
                with share_of_time(0.9):  # so that what has been read is not lost with it
                    last, tree = self._arrive(following.url, first.url)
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
        return first.model_copy(update={"text": "\n\n".join(texts)})

    def _arrive(self, url: str, site: str | None) -> _Read:
        for _ in range(MOST_FORWARDS + 1):
            reply = self._get(url, site)
            self.may_be_kept &= "no-store" not in reply.headers.get("Cache-Control", "").lower()
            found = before_deadline(partial(self._examine, reply))
            if not isinstance(found, str):
                return found
            url = found
        raise OdsError(ErrorKind.UNREADABLE, f"It forwards more than {MOST_FORWARDS} times.")

    def _examine(self, reply: Reply) -> _Read | str:
        """The page, or the address that it forwards to."""
        content_type = reply.headers.get("Content-Type", "")
        html = "" if binary_format(reply.body) else decode(reply.body, content_type)
        if not html or text_format(reply.url, html, content_type) != "html":
            return read_page(reply.url, reply.body, content_type), None
        try:
            with turn_to_compute():
                page = read_page(reply.url, reply.body, content_type)
        except OdsError as error:
            tree = parse(html)
            if error.kind == ErrorKind.UNREADABLE and (target := forwarded_to(tree, reply.url, is_stub=True)):
                return target
            if not isinstance(error, EmptyShell):
                raise
            page = render(reply.url, html, self._requests_of(reply.url))
            self.may_be_kept &= not page.unread
            return page, tree
        tree = parse(html)  # only now, when the reader's own tree has been freed
        return forwarded_to(tree, reply.url, is_stub=len(page.text) < SHORT_PAGE) or (page, tree)
