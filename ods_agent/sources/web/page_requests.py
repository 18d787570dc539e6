"""What a page's scripts ask for, fetched on the browser's behalf: through the guard, without cookies, within limits."""

import threading
from contextvars import ContextVar
from urllib.parse import urlsplit

import requests

from ods_agent.clients.guard import GuardedClient
from ods_agent.clients.http import Reply
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.sources.web.robots import Robots

MOST_REQUESTS = 100
BLOCKING_STATUSES = (401, 402, 403, 451)
_DATA = ("fetch", "xhr")
_PASSED_ON = ("accept", "content-type")
_SHARED_WITH = "Access-Control-Allow-Origin"
_CHUNK_BYTES = 65_536
_is_data: ContextVar[bool] = ContextVar("is_data", default=False)


class PageRequests(GuardedClient):
    """For one page. All its requests together may bring as many bytes as one page may."""

    def __init__(self, settings: Settings, robots: Robots, url: str) -> None:
        super().__init__(settings)
        self.failure_met: OdsError | None = None  # the first that may have cost the page some of its text
        self._robots, self._origin = robots, _origin(url)
        self._requests = self._bytes = 0
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(settings.fetch.per_host)

    def answer(self, kind: str, method: str, url: str, headers: dict[str, str], body: bytes | None) -> Reply | None:
        """Nothing for what is refused, or holds no text: pictures, frames, beacons and other pages."""
        if kind not in ("script", *_DATA) or method not in ("GET", "POST"):
            return None
        token = _is_data.set(kind in _DATA)
        try:
            self._spend(1, len(body or b""))
            passed_on = {name: headers[name] for name in _PASSED_ON if name in headers}
            with self._slots:
                reply = self._send(requests.Request(method, url, passed_on | {"Origin": self._origin}, data=body))
            if reply.status in BLOCKING_STATUSES:
                raise OdsError(ErrorKind.BLOCKED, f"The site blocks what it loads (HTTP {reply.status}).")
        except OdsError as error:
            # Most of what fails on other sites only counts visitors.
            if _origin(url) == self._origin or error.kind in (ErrorKind.DENIED, ErrorKind.TOO_LARGE):
                self.failure_met = self.failure_met or error
            return None
        finally:
            _is_data.reset(token)
        # The browser sees no redirect, so it is for us to keep one site from reading another's data.
        is_shared = _origin(reply.url) == self._origin or reply.headers.get(_SHARED_WITH) in ("*", self._origin)
        if kind in _DATA and not is_shared:
            return None
        return Reply(reply.url, reply.status, reply.body, {"Content-Type": reply.headers.get("Content-Type", "")})

    def _admit(self, url: str) -> None:
        super()._admit(url)
        if _is_data.get():  # it becomes the page's text, which a script does not
            self._robots.check(url)

    def _read(self, response: requests.Response) -> bytes:
        chunks = []
        for chunk in response.iter_content(_CHUNK_BYTES):
            self._spend(0, len(chunk))
            chunks.append(chunk)
        return b"".join(chunks)

    def _spend(self, count: int, size: int) -> None:
        with self._lock:
            self._requests += count
            self._bytes += size
            if count and self._requests > MOST_REQUESTS:
                raise OdsError(ErrorKind.TOO_LARGE, f"It makes over {MOST_REQUESTS} requests.")
            if self._bytes > self.max_bytes:
                raise OdsError(
                    ErrorKind.TOO_LARGE, f"It loads over {self.max_bytes:,} bytes. Raise ODS_FETCH__MAX_BYTES."
                )


def _origin(url: str) -> str:
    address = urlsplit(url)
    return f"{address.scheme}://{address.netloc}".lower()
