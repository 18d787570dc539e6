"""Finding a provider by name: a built-in one, or one that an installed package offers."""

from importlib import import_module

from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.core.plugins import blamed_on, plugins_for
from ods_agent.sources.providers.base import Provider

BUILT_IN = (
    "ddgs",
    "searxng",
    "wikipedia",
    "tavily",
    "brave",
    "bocha",
    "arxiv",
    "openalex",
    "europepmc",
    "github",
    "stackexchange",
)


class UnknownProvider(OdsError):
    """A misspelt name, which no fallback should paper over."""


def known_providers() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *(point.name.lower() for point in plugins_for("providers"))]))


def load_provider(name: str, settings: Settings) -> Provider:
    """Raises if it is unknown, broken or not set up. A package's code runs only when its provider is named."""
    if name in BUILT_IN:
        provider: Provider = getattr(import_module(f"{__package__}.{name}"), name.title())(settings)
        return provider
    offered = {point.name.lower(): point for point in plugins_for("providers")}
    if name not in offered:
        known = known_providers()
        message = f"Unknown search provider {name}.{did_you_mean(name, known)} Choose from {', '.join(known)}."
        raise UnknownProvider(ErrorKind.MISCONFIGURED, message)
    broken = f"The provider {name} ({offered[name].value}) is broken"
    with blamed_on(broken, "Update or remove its package.", settings.redactor):
        kind = offered[name].load()
        if not (isinstance(kind, type) and issubclass(kind, Provider)):
            raise TypeError("it is not a subclass of Provider")
        return kind(settings)
