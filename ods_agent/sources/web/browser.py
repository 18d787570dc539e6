"""The `browser` extra: running the scripts of a page that is empty without them.

The browser can reach nothing. What the page asks for is handed to `PageRequests`, and the page cannot leave its
address, so no challenge that works by a cookie or a redirect is ever passed.
"""

import asyncio
import os
import shutil
import threading
import time
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ods_agent.core.errors import ErrorKind, OdsError, how_to_install
from ods_agent.core.records import Page
from ods_agent.core.threads import before_deadline, share_of_time, start, time_left
from ods_agent.sources.formats import read_page
from ods_agent.sources.formats.html.emptiness import EmptyShell
from ods_agent.sources.web.page_requests import PageRequests

if TYPE_CHECKING:
    from playwright import async_api as playwright

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = [
    # No name or address resolves, and whatever escapes the routing is sent to a proxy that therefore cannot be found.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
]
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "X-DNS-Prefetch-Control": "off",
    # The sandbox rules out pop-ups, dialogs, forms and downloads.
    "Content-Security-Policy": "sandbox allow-scripts allow-same-origin; worker-src 'none'; frame-src 'none'; "
    "object-src 'none'; img-src data:; media-src 'none'; font-src 'none'; connect-src http: https: data: blob:",
}
_NO_DIRECT_LINES = (
    "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete self[name]"
)
_ENVIRONMENT = "PATH HOME LANG TMPDIR TEMP TMP SYSTEMROOT USERPROFILE LOCALAPPDATA LD_LIBRARY_PATH".split()  # no keys
_POLL, _SETTLED, _GIVEN_UP = 0.1, 0.5, 3.0  # seconds; the last two without a request or a change
NEEDS_EXTRA = f"needs the browser extra. {how_to_install('browser')}"
_EMPTY = "It is empty without JavaScript"

_browsers = threading.Semaphore(2)


def render(url: str, html: str, requests: PageRequests) -> Page:
    """The page once its scripts have filled it."""
    if not find_spec("playwright"):
        raise OdsError(ErrorKind.UNREADABLE, f"{_EMPTY}, which {NEEDS_EXTRA}")

    def work() -> Page:
        with _browsers:
            return asyncio.run(_Visit(url, html, requests).run())

    return before_deadline(work)


class _Visit:
    def __init__(self, url: str, html: str, requests: PageRequests) -> None:
        self._url, self._html, self._requests = url, html, requests
        self._opened = False
        self._waiting = 0  # requests

    async def run(self) -> Page:
        from playwright.async_api import Error, async_playwright

        if not time_left():  # it was spent waiting for a turn
            raise TimeoutError
        async with async_playwright() as driver:
            browser = await launch_browser(driver.chromium, _EMPTY)
            try:
                async with asyncio.timeout(time_left()):
                    return await self._filled(await self._open(browser))
            except Error:
                raise OdsError(
                    ErrorKind.UNREADABLE, f"{_EMPTY}, and the browser failed on it. Save it as PDF."
                ) from None
            finally:
                await browser.close()

    async def _open(self, browser: "playwright.Browser") -> "playwright.Page":
        context = await browser.new_context(service_workers="block", accept_downloads=False)
        context.set_default_timeout(0)  # the page's own time limit holds
        await context.add_init_script(_NO_DIRECT_LINES)
        await context.route("**/*", self._answer)
        tab = await context.new_page()
        await tab.goto(self._url, wait_until="commit")
        return tab

    async def _answer(self, route: "playwright.Route") -> None:
        from playwright.async_api import Error

        request = route.request
        self._waiting += 1
        with suppress(Error):  # the browser may have closed meanwhile
            if not self._opened:
                self._opened = True
                await route.fulfill(body=self._html, headers=_HEADERS)
            elif request.resource_type == "stylesheet":  # it holds no text, but a script may wait for it
                await route.fulfill(content_type="text/css")
            else:
                asked = request.resource_type, request.method, request.url, request.headers, request.post_data_buffer
                answer = start(partial(self._requests.answer, *asked))
                while not answer.done():  # not awaited, since it may outlast the loop
                    await asyncio.sleep(_POLL / 10)
                if reply := answer.result():
                    await route.fulfill(status=reply.status, headers=dict(reply.headers), body=reply.body)
                else:
                    await route.abort("aborted")  # any other reason would put an error page in its place
        self._waiting -= 1

    async def _filled(self, tab: "playwright.Page") -> Page:
        with share_of_time(0.75):  # then a page that never rests is taken as it is
            last_call = time.monotonic() + time_left()
        size, since, tried = -1, time.monotonic(), 0.0
        while (now := time.monotonic()) < last_call and now - since < _GIVEN_UP:
            before, size = size, await tab.evaluate("document.body?.textContent.length")
            if size != before or self._waiting:
                since = time.monotonic()
            elif now - since > _SETTLED and tried != since:
                tried = since
                with suppress(EmptyShell):
                    return await self._page(tab)
            await asyncio.sleep(_POLL)
        try:
            page = await self._page(tab)
        except EmptyShell:
            cause = self._requests.failure_met or OdsError(ErrorKind.UNREADABLE, "Open it yourself and save it as PDF.")
            raise OdsError(cause.kind, f"{_EMPTY}, and stays so in a browser. {cause}") from None
        if self._waiting:
            page.unread.append("It was still loading when its time ran out. Raise ODS_FETCH__TIMEOUT.")
        return page

    async def _page(self, tab: "playwright.Page") -> Page:
        limit = self._requests.max_bytes
        html = str(await tab.evaluate("limit => document.documentElement.outerHTML.slice(0, limit + 1)", limit))
        if len(html) > limit:
            raise OdsError(ErrorKind.TOO_LARGE, f"Its scripts make it larger than the limit of {limit:,} bytes.")
        page = read_page(self._url, html.encode(errors="replace"), _HEADERS["Content-Type"])
        if cause := self._requests.failure_met:
            page.unread.append(f"Something that its scripts asked for was not loaded. {cause}")
        return page


async def launch_browser(chromium: "playwright.BrowserType", need: str) -> "playwright.Browser":
    """The one on the PATH, or else Playwright's own, Chrome or Edge from where they are usually installed."""
    from playwright.async_api import Error

    launch = partial(
        chromium.launch,
        args=_FLAGS,
        env={name: os.environ[name] for name in _ENVIRONMENT if name in os.environ},
        chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),  # Chromium has none for root
    )
    installed = [partial(launch, executable_path=path) for path in map(shutil.which, _PROGRAMS) if path]
    for attempt in [*installed, *(partial(launch, channel=name) for name in (None, "chrome", "msedge"))]:
        with suppress(Error):
            return await attempt()
    problem = "Chromium would not start with its sandbox" if installed else "no browser was found"
    raise OdsError(ErrorKind.UNREADABLE, f"{need}, and {problem}. Install Chrome, or run: playwright install chromium")
