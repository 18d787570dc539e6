"""Reading a page that a stranger may have written."""

from requests.adapters import HTTPAdapter

from ods_agent.clients.guard import Guard, GuardedAdapter
from ods_agent.clients.http import HttpClient, Reply
from ods_agent.config import Settings
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.records import Page
from ods_agent.sources.readers import read_page
from ods_agent.threads import before_deadline, time_limit


class PageClient(HttpClient):
    attempts = 2

    def __init__(self, settings: Settings) -> None:
        self._guard = Guard(settings.fetch.allow_networks)
        self.timeout = settings.fetch.timeout
        self.max_bytes = settings.fetch.max_bytes
        super().__init__(settings)

    def read(self, url: str) -> Page:
        with time_limit(self.timeout):
            reply = self.request("GET", url)
            try:
                return before_deadline(lambda: read_page(reply.url, reply.body, reply.headers.get("Content-Type", "")))
            except TimeoutError:
                raise OdsError(ErrorKind.TIMEOUT, "It took too long to read. Raise ODS_FETCH__TIMEOUT.") from None

    def failure(self, reply: Reply) -> OdsError | None:
        if reply.status in (401, 402, 403, 451):
            return OdsError(ErrorKind.BLOCKED, f"The site blocks this page (HTTP {reply.status}).")
        return super().failure(reply)

    def _make_adapter(self) -> HTTPAdapter:
        return GuardedAdapter(self._guard)

    def _admit(self, url: str) -> None:
        super()._admit(url)
        self._guard.check_url(url)
