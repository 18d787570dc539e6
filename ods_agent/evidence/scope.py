"""--site, --exclude-site and --since. Providers may ignore them, so they are enforced here."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from urllib.parse import urlsplit

from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.text import is_web_address


@lru_cache(maxsize=20_000)  # the links of every page are weighed again in each round
def site_of(url: str) -> str:
    with suppress(ValueError):
        return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.")
    return ""


@dataclass(frozen=True)
class Scope:
    options: ResearchSettings
    today: date

    @property
    def since(self) -> date | None:
        since = self.options.since
        return self.today - timedelta(since) if isinstance(since, int) else since

    def objection(self, url: str, published: date | None) -> str:
        """Why a page is out of scope, or nothing. One with no date may be recent, and so passes."""
        if published and self.since and published < self.since:
            return f"It is from {published}, before --since."
        if not (is_web_address(url) and (self.options.sites or self.options.exclude_sites)):
            return ""
        host = ""
        with suppress(ValueError):
            host = "." + (urlsplit(url).hostname or "").rstrip(".").encode("idna").decode()
        if any(host.endswith(f".{site}") for site in self.options.exclude_sites):
            return f"It is on {host[1:]}, which --exclude-site rules out."
        if self.options.sites and not any(host.endswith(f".{site}") for site in self.options.sites):
            return f"It is on {host[1:]}, outside --site."
        return ""
