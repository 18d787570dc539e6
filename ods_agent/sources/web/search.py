"""Searching the web: each provider in turn, until one has hits."""

import time
from itertools import zip_longest
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

from ods_agent.clients.retries import with_retries
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit, Hits, Literature
from ods_agent.core.text import is_web_address
from ods_agent.core.threads import before_deadline, side_by_side, time_limit
from ods_agent.sources.providers import Provider, Query
from ods_agent.sources.providers.base import QueryFailure
from ods_agent.sources.providers.loading import UnknownProvider, load_provider
from ods_agent.sources.providers.pacing import NoTurn

_ATTEMPTS = 2
_ONLY_THE_USER_CAN_MEND = (ErrorKind.MISCONFIGURED, ErrorKind.BAD_KEY, ErrorKind.NO_CREDIT)
# Seconds for which a provider is left alone after a failure that asking again would only repeat.
_RESTS = {ErrorKind.THROTTLED: 60} | dict.fromkeys((*_ONLY_THE_USER_CAN_MEND, ErrorKind.BLOCKED), 300)
_LONGEST_REST = 3600

_SCHOLARLY = {"general": ["openalex"], "medicine": ["openalex", "europepmc"]}  # asked side by side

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
        self._loaded: dict[str, _Tended | OdsError] = {}
        loaded = [self._load(name) for name in settings.search.provider_names]
        if all(isinstance(provider, OdsError) for provider in loaded):
            raise OdsError(ErrorKind.MISCONFIGURED, " ".join(map(str, loaded)))

    def search(self, query: Query, literature: Literature | None = None) -> Hits:
        """Finding nothing is a result, but only if every provider could look."""
        turns = [[name] for name in dict.fromkeys(self._settings.search.provider_names)]
        if literature and not self._settings.search.providers:
            turns = [_SCHOLARLY[literature], ["arxiv"], *turns]
        loaded = {name: self._load(name) for turn in turns for name in turn}
        usable = {name: tended for name, tended in loaded.items() if isinstance(tended, _Tended)}
        notes = [f"Skipped the provider {name}. {loaded[name]}" for name in loaded if name not in usable]
        failures: dict[str, OdsError] = {}
        off_site = Hits(hits=[])
        for turn in turns:
            names, found = [name for name in turn if name in usable], {}
            for name, outcome in zip(names, side_by_side(lambda name: usable[name].outcome(query), names), strict=True):
                if isinstance(outcome, OdsError):
                    failures[name] = outcome
                    notes.append(str(outcome))
                elif outcome:
                    found[name] = outcome
                elif usable[name].provider.note_when_empty:
                    notes.append(usable[name].provider.note_when_empty)
            hits, name = _together(list(found.values()), query), " and ".join(found)
            if hits and query.admits(hits[0].url):
                # A note of its own, so that a failure reads the same, and is shown once, whatever followed it.
                instead = [f"Used {name} instead of {' and '.join(failures)}."] if failures else []
                return Hits(hits=hits, provider=name, notes=notes + instead)
            if hits:
                off_site = Hits(hits=hits, provider=name)
        if failures and not off_site.hits:  # nobody knows what the provider that failed would have found
            kinds = [failure.kind for failure in failures.values()]
            notes += [f"{name} found nothing." for name in usable if name not in failures]
            if set(usable) <= KEYLESS and OUT_OF_REACH.issuperset(kinds):
                notes.append(FROM_CHINA)
            all_failed = len(failures) == len(usable)
            opening = "No search provider works." if all_failed else "The search failed."
            # A kind that only the user can mend stops a batch, though another provider may serve the next question.
            passing = (kind for kind in kinds if kind not in _ONLY_THE_USER_CAN_MEND)
            kind = next(passing, kinds[0] if all_failed else ErrorKind.UNAVAILABLE)
            raise OdsError(kind, f"{opening} {' '.join(notes)} Or use --search or --source.")
        return off_site.model_copy(update={"notes": notes})

    def probe(self, name: str) -> int:
        """How many hits this provider alone has for a common query. Raises `OdsError` if it cannot look."""
        provider = load_provider(name, self._settings)
        query = Query("database", count=self._settings.search.hits_per_query)
        return len(_together([_Tended(provider).search(query)], query))

    def _load(self, name: str) -> "_Tended | OdsError":
        """The provider, or what it lacks."""
        if name not in self._loaded:
            try:
                self._loaded.setdefault(name, _Tended(load_provider(name, self._settings)))
            except UnknownProvider:
                raise
            except OdsError as problem:
                self._loaded[name] = problem
        return self._loaded[name]


def _together(lists: list[list[Hit]], query: Query) -> list[Hit]:
    """By turns, with those on the wanted sites first."""
    hits = [hit for rank in zip_longest(*lists) for hit in rank if hit]
    if any(hit.doi for hit in hits):
        from ods_agent.sources.providers.papers import one_for_each_paper

        hits = one_for_each_paper(hits)
    return sorted(hits, key=lambda hit: not query.admits(hit.url))[: query.count]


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

    def outcome(self, query: Query) -> list[Hit] | OdsError:
        try:
            return self.search(query)
        except OdsError as failure:
            return failure

    def search(self, query: Query) -> list[Hit]:
        self._refuse_while_resting()
        try:
            with time_limit(self.provider.timeout):
                return with_retries(lambda: self._attempt(query), _ATTEMPTS)
        except OdsError as failure:
            self._refuse_while_resting()  # another query failed first, and its words stand for both
            if failure.kind in _RESTS and not isinstance(failure, QueryFailure):
                seconds = min(max(_RESTS[failure.kind], failure.retry_after or 0), _LONGEST_REST)
                self._rest = (time.monotonic() + seconds, failure.kind, failure.message)
            raise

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
