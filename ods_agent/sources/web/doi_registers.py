"""Looking a DOI up: in OpenAlex, then in Crossref, and last in the DOI system, which alone knows every DOI."""

import math
import time
from abc import ABC, abstractmethod
from urllib.parse import quote, urlsplit

from ods_agent.clients.http import HttpClient, Reply
from ods_agent.clients.retries import with_retries
from ods_agent.core.config import Settings
from ods_agent.core.config.settings import SearchSettings
from ods_agent.core.doi import doi_url
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit, Page
from ods_agent.core.threads import time_limit
from ods_agent.sources.formats.works import work
from ods_agent.sources.providers import Query, Rate
from ods_agent.sources.providers.openalex import Openalex
from ods_agent.sources.providers.pacing import NoTurn
from ods_agent.sources.providers.papers import field, paper, rows
from ods_agent.sources.web.services import page_of

# A service that keeps failing is left alone, or a long list would wait on it for each of its DOIs.
_MOST_FAILURES, _REST_SECONDS = 12, 60


class _Register(HttpClient, ABC):
    setting: str  # the key of [search] that gives its address
    rate: Rate
    attempts = 1  # `ask` retries, so that each attempt waits its turn

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.url, self.timeout = getattr(settings.search, self.setting), settings.search.timeout
        self.is_at_home = self.url == SearchSettings.model_fields[self.setting].default
        self._failures: list[tuple[float, OdsError]] = []  # since its last answer

    def ask(self, doi: str) -> Page | None:
        """None if it says that it has no such work."""

        def attempt() -> Page | None:
            with self.rate.turn((type(self), self.url), self._refuse_while_resting):
                # A DOI may hold "/../", which must not be resolved as part of the path.
                reply = self.request("GET", self._address(quote(doi, safe="" if "/." in doi else "/")))
            return self._work_in(reply)

        try:
            with time_limit(4 * self.timeout):  # for its turn too
                found = with_retries(attempt, 2)
        except NoTurn:
            raise OdsError(ErrorKind.TIMEOUT, f"No time was left to ask {self.service}. Try again.") from None
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise OdsError(ErrorKind.UNREADABLE, f"{self.service} sent a reply of an unexpected shape.") from error
        except OdsError as error:
            if error.retry_after != math.inf:  # which is our own refusal
                self._failures.append((time.monotonic(), error))
            raise
        self._failures = []
        return found

    def failure(self, reply: Reply) -> OdsError | None:
        if reply.status == 410:  # which says nothing of the DOI
            return OdsError(ErrorKind.UNAVAILABLE, f"{self.service} is no longer at that address (HTTP 410).")
        return None if reply.status == 404 else super().failure(reply)

    @abstractmethod
    def _address(self, escaped_doi: str) -> str: ...

    @abstractmethod
    def _work_in(self, reply: Reply) -> Page | None: ...

    def _refuse_while_resting(self) -> None:
        for when, error in self._failures[_MOST_FAILURES:][-1:]:
            if time.monotonic() < when + _REST_SECONDS:
                raise OdsError(error.kind, error.message, retry_after=math.inf)


class _OpenAlex(_Register):
    service, setting, rate = "OpenAlex", "openalex_url", Rate(16, 0.25)  # it allows 100 a second

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._provider = Openalex(settings)

    def headers(self) -> dict[str, str]:
        return self._provider.headers()

    def failure(self, reply: Reply) -> OdsError | None:
        return super().failure(reply) if reply.status in (404, 410) else self._provider.failure(reply)

    def _address(self, escaped_doi: str) -> str:
        return f"{self.url}/works/doi:{escaped_doi}"

    def _work_in(self, reply: Reply) -> Page | None:
        if reply.status == 404:
            return None
        if not ((item := reply.json()).get("id") or item.get("doi") or item.get("title")):
            raise ValueError("no work")
        return _page(self._provider.hit_of(Query(""), item))


class _Crossref(_Register):
    service, setting, rate = "Crossref", "crossref_url", Rate(1, 0.2)  # five a second, one at a time

    def _address(self, escaped_doi: str) -> str:
        return f"{self.url}/works/{escaped_doi}"

    def _work_in(self, reply: Reply) -> Page | None:
        if reply.status == 404:
            return None
        item = reply.json()["message"]
        names = ([by.get("family") or by.get("name"), by.get("given")] for by in rows(item, "author"))
        facts = work(
            (", ".join(filter(None, name)) for name in names),
            field(item, "issued", "date-parts"),
            item["DOI"],
            venue=" ".join(rows(item, "container-title")[:1]),
            volume=item.get("volume"),
            pages=item.get("page"),
        )
        facts.retracted = any(update.get("type") == "retraction" for update in rows(item, "updated-by"))
        title = ": ".join(rows(item, "title")[:1] + rows(item, "subtitle")[:1])
        return _page(paper(Query(""), facts, title, item.get("abstract"), None, home="", copies=[]))


class _Handles(_Register):
    service, setting, rate = "The DOI system", "doi_url", Rate(4, 0.2)

    def _address(self, escaped_doi: str) -> str:
        return f"{self.url}/api/handles/{escaped_doi}"

    def _work_in(self, reply: Reply) -> Page | None:
        exists = Page(url="", title="", text="")
        return {1: exists, 200: exists, 100: None}[reply.json()["responseCode"]]  # 200: it has no values


def _page(hit: Hit) -> Page:
    """Its title and text are empty where the register has none."""
    return page_of(hit).model_copy(update={"title": hit.title, "text": hit.text, "snippet_only": False})


class DoiRegisters:
    def __init__(self, settings: Settings) -> None:
        first, *others = _OpenAlex(settings), _Crossref(settings), _Handles(settings)
        # Whoever points OpenAlex at a mirror may want nothing to leave their network.
        self._registers = [first, *(other for other in others if first.is_at_home or not other.is_at_home)]

    def look_up(self, doi: str) -> Page:
        """The work, with its abstract as its text. Only an answer that it does not exist raises `NOT_FOUND`."""
        failures: list[OdsError] = []
        for register in self._registers:
            try:
                found = register.ask(doi)
            except OdsError as error:
                failures.append(error)
                continue
            if isinstance(register, _Handles):
                if not found:
                    raise OdsError(ErrorKind.NOT_FOUND, "It does not exist: the DOI system has no such DOI.")
                if failures:
                    raise OdsError(failures[0].kind, f"It exists, but its paper is unknown. {failures[0]}")
            if found:
                return found.model_copy(update={"doi": doi, "url": doi_url(doi)})
        if failures:
            raise failures[-1]
        asked = " or ".join(f"{register.service} at {urlsplit(register.url).hostname}" for register in self._registers)
        raise OdsError(ErrorKind.NOT_FOUND, f"It does not exist in {asked}. No other service was asked.")
