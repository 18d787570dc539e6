"""Search providers, one file each. A package that adds its own imports these names from here."""

from ods_agent.sources.providers.base import Provider, hit
from ods_agent.sources.providers.pacing import Rate
from ods_agent.sources.providers.query import Query

__all__ = ["Provider", "Query", "Rate", "hit"]
