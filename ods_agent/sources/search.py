"""Searching the web: each provider in turn, until one has hits."""

from importlib import import_module

from ods_agent.config import Settings
from ods_agent.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.records import Hit, Hits
from ods_agent.sources.providers.base import Provider, Query
from ods_agent.text import is_web_address
from ods_agent.threads import time_limit

_PROVIDERS = ("ddgs", "searxng", "wikipedia")


class WebSearch:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._providers = {name: _provider(name, settings) for name in settings.search.providers}

    def search(self, query: Query) -> Hits:
        """Raises only if no provider could look. Finding nothing is a result."""
        failures: list[OdsError] = []
        for name, provider in self._providers.items():
            try:
                hits = self._ask(name, provider, query)
            except OdsError as failure:
                failures.append(failure)
                continue
            if hits:
                return Hits(hits=hits, provider=name, notes=[f"{failure} Used {name} instead." for failure in failures])
        if len(failures) == len(self._providers):
            reasons = " ".join(map(str, failures))
            raise OdsError(failures[0].kind, f"No search provider works. {reasons} Or use --search or --source.")
        return Hits(hits=[], notes=list(map(str, failures)))

    def _ask(self, name: str, provider: Provider, query: Query) -> list[Hit]:
        try:
            with time_limit(self._settings.search.timeout):
                hits = provider.search(query)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise OdsError(ErrorKind.UNREADABLE, f"{name} sent a reply of an unexpected shape.") from error
        return [hit for hit in hits if is_web_address(hit.url)][: query.count]


def _provider(name: str, settings: Settings) -> Provider:
    if name not in _PROVIDERS:
        hint = did_you_mean(name, _PROVIDERS)
        raise OdsError(
            ErrorKind.MISCONFIGURED, f"Unknown search provider {name}.{hint} Choose from {', '.join(_PROVIDERS)}."
        )
    if name == "searxng" and not settings.search.searxng_url:
        raise OdsError(ErrorKind.MISCONFIGURED, "The provider searxng needs an address. Set ODS_SEARCH__SEARXNG_URL.")
    provider: Provider = getattr(import_module(f"ods_agent.sources.providers.{name}"), name.title())(settings)
    provider.timeout = settings.search.timeout
    return provider
