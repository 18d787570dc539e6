"""Searching the web: each provider in turn, until one has hits."""

import time
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

from ods_agent.clients.retries import with_retries
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit, Hits
from ods_agent.core.text import is_web_address
from ods_agent.core.threads import before_deadline, time_limit
from ods_agent.sources.providers import Provider, Query
from ods_agent.sources.providers.base import QueryFailure
from ods_agent.sources.providers.loading import UnknownProvider, load_provider
from ods_agent.sources.providers.pacing import NoTurn

_ATTEMPTS = 2
# Seconds for which a provider is left alone after a failure that asking again would only repeat.
_RESTS = {ErrorKind.THROTTLED: 60} | dict.fromkeys(
    (ErrorKind.MISCONFIGURED, ErrorKind.BAD_KEY, ErrorKind.NO_CREDIT, ErrorKind.BLOCKED), 300
)
_LONGEST_REST = 3600

KEYLESS = {"ddgs", "wikipedia"}
OUT_OF_REACH = {ErrorKind.UNREACHABLE, ErrorKind.TIMEOUT, ErrorKind.BLOCKED}
FROM_CHINA = (
    "From mainland China, ddgs and wikipedia cannot be reached, but bocha can: "
    "set ODS_SEARCH__PROVIDERS=bocha, and BOCHA_API_KEY to a key from open.bochaai.com."
)


class WebSearch:
    def __init__(self, settings: Settings) -> None:
        """Raises if a provider's name is unknown, or if none of them is set up."""
        self._settings = settings
        self._providers: dict[str, _Tended] = {}
        self._unusable: dict[str, OdsError] = {}
        for name in settings.search.providers:
            try:
                self._providers[name] = _Tended(load_provider(name, settings))
            except UnknownProvider:
                raise
            except OdsError as problem:
                self._unusable[name] = problem
        if not self._providers:
            raise OdsError(ErrorKind.MISCONFIGURED, " ".join(map(str, self._unusable.values())))

    def search(self, query: Query) -> Hits:
        """Finding nothing is a result, but only if every provider could look."""
        notes = [f"Skipped the provider {name}. {problem}" for name, problem in self._unusable.items()]
        failures: dict[str, OdsError] = {}
        off_site = Hits(hits=[])
        for name, tended in self._providers.items():
            try:
                hits = tended.search(query)
            except OdsError as failure:
                failures[name] = failure
                notes.append(str(failure))
                continue
            if hits and query.admits(hits[0].url):
                # A note of its own, so that a failure reads the same, and is shown once, whatever followed it.
                instead = [f"Used {name} instead of {' and '.join(failures)}."] if failures else []
                return Hits(hits=hits, provider=name, notes=notes + instead)
            if hits:
                off_site = Hits(hits=hits, provider=name)
            elif tended.provider.note_when_empty:
                notes.append(tended.provider.note_when_empty)
        if failures and not off_site.hits:  # nobody knows what the provider that failed would have found
            kinds = [failure.kind for failure in failures.values()]
            notes += [f"{name} found nothing." for name in self._providers if name not in failures]
            if set(self._providers) <= KEYLESS and OUT_OF_REACH.issuperset(kinds):
                notes.append(FROM_CHINA)
            opening = "No search provider works." if len(failures) == len(self._providers) else "The search failed."
            raise OdsError(kinds[0], f"{opening} {' '.join(notes)} Or use --search or --source.")
        return off_site.model_copy(update={"notes": notes})

    def probe(self, name: str) -> int:
        """How many hits this provider alone has for a common query. Raises `OdsError` if it cannot look."""
        provider = load_provider(name, self._settings)
        return len(_Tended(provider).search(Query("database", count=self._settings.search.hits_per_query)))


def _leads_somewhere(url: str) -> bool:
    try:
        return is_web_address(url) and bool(urlsplit(url).hostname) and urlsplit(url).port != 0
    except ValueError:
        return False


class _Tended:
    """A provider under a deadline and its rate limit, retried once, and rested after it fails."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self._rest: tuple[float, ErrorKind, str] = (0.0, ErrorKind.INTERNAL, "")  # until when, and why

    def search(self, query: Query) -> list[Hit]:
        """Its hits, with those on the wanted sites first."""
        self._refuse_while_resting()
        try:
            with time_limit(self.provider.timeout):
                hits = with_retries(lambda: self._attempt(query), _ATTEMPTS)
        except OdsError as failure:
            self._refuse_while_resting()  # another query failed first, and its words stand for both
            if failure.kind in _RESTS and not isinstance(failure, QueryFailure):
                seconds = min(max(_RESTS[failure.kind], failure.retry_after or 0), _LONGEST_REST)
                self._rest = (time.monotonic() + seconds, failure.kind, failure.message)
            raise
        return sorted(hits, key=lambda hit: not query.admits(hit.url))[: query.count]

    def _attempt(self, query: Query) -> list[Hit]:
        provider, name = self.provider, self.provider.service
        too_slow = OdsError(ErrorKind.TIMEOUT, f"{name} did not answer in time. Check the network.")
        try:
            with provider.rate.turn((type(provider), provider.url), self._refuse_while_resting):
                found = before_deadline(lambda: list(provider.search(query)))
            return [hit for hit in found if _leads_somewhere(hit.url)]
        except OdsError as failure:
            raise too_slow if failure.kind == ErrorKind.TIMEOUT else failure from None
        except TimeoutError:
            raise too_slow from None
        except NoTurn:
            message = f"{name}'s rate limit left no time for a query. Wait a while, or raise ODS_SEARCH__TIMEOUT."
            raise QueryFailure(ErrorKind.THROTTLED, message) from None
        except (LookupError, TypeError, AttributeError, ValueError, ParseError) as error:
            raise OdsError(ErrorKind.UNREADABLE, f"{name} sent a reply of an unexpected shape.") from error
        except (Exception, SystemExit) as error:  # a package's own provider may raise anything
            raise OdsError(ErrorKind.INTERNAL, f"The provider {name} failed with {type(error).__name__}.") from error

    def _refuse_while_resting(self) -> None:
        until, kind, message = self._rest
        if time.monotonic() < until:
            raise OdsError(kind, message)
