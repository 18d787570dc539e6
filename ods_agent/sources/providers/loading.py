"""Finding a provider by name: a built-in one, or one that an installed package offers."""

from importlib import import_module
from importlib.metadata import entry_points

from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.core.text import shorten
from ods_agent.sources.providers.base import Provider

ENTRY_POINTS = "ods_agent.providers"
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


def load_provider(name: str, settings: Settings) -> Provider:
    """Raises if it is unknown, broken or not set up. A package's code runs only when its provider is named."""
    if name in BUILT_IN:
        provider: Provider = getattr(import_module(f"{__package__}.{name}"), name.title())(settings)
        return provider
    offered = {point.name.lower(): point for point in entry_points(group=ENTRY_POINTS)}
    if name not in offered:
        known = list(dict.fromkeys([*BUILT_IN, *offered]))
        message = f"Unknown search provider {name}.{did_you_mean(name, known)} Choose from {', '.join(known)}."
        raise UnknownProvider(ErrorKind.MISCONFIGURED, message)
    try:
        kind = offered[name].load()
        if not (isinstance(kind, type) and issubclass(kind, Provider)):
            raise TypeError("it is not a subclass of Provider")
        return kind(settings)
    except OdsError:
        raise
    except (Exception, SystemExit) as error:
        reason = shorten(settings.redactor.text(f"{type(error).__name__}: {error}"), 200)
        message = f"The provider {name} ({offered[name].value}) is broken ({reason}). Update or remove its package."
        raise OdsError(ErrorKind.MISCONFIGURED, message) from error
