"""What a provider is asked, in the forms that the services want."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from urllib.parse import urlsplit

from ods_agent.evidence.question import OPERATOR, analyse

_SITE = re.compile(r"(?<!\S)(-?)site:([\w.-]+)\S*")


@dataclass(frozen=True)
class Query:
    text: str
    region: str = "us-en"  # country, then language
    count: int = 5
    since: date | None = None
    sites: list[str] = field(default_factory=list)
    exclude_sites: list[str] = field(default_factory=list)

    @property
    def country(self) -> str:
        return self.region.partition("-")[0]

    @property
    def language(self) -> str:
        return self.region.rpartition("-")[2]

    @property
    def keywords(self) -> list[str]:
        """For services that want every word to match, which a whole question rarely does."""
        return list(analyse(self.text).keywords) or self.text.split()

    def period(self) -> str | None:
        """The shortest of day, week, month and year that reaches back to `since`."""
        days = (date.today() - self.since).days if self.since else 10_000
        return next(
            (name for name, most in {"day": 1, "week": 7, "month": 31, "year": 366}.items() if days <= most), None
        )

    def date_range(self, joint: str) -> str | None:
        return f"{self.since}{joint}{max(self.since, date.today())}" if self.since else None

    def with_operators(self, characters: int = 400, words: int = 200) -> str:
        """The text with the sites as `site:` operators, within a service's limits. Operators get half at most."""

        def fits(parts: list[str], share: float = 1) -> bool:
            text = " ".join(parts)
            return len(text) <= characters * share and len(text.split()) <= words * share

        operators: list[str] = []
        # The sites go together or not at all: naming only some would hide the others.
        wanted = " OR ".join(f"site:{site}" for site in self.sites)
        for operator in [*OPERATOR.findall(self.text), wanted, *(f"-site:{site}" for site in self.exclude_sites)]:
            if operator and operator not in operators and fits([*operators, operator], 0.5):
                operators.append(operator)
        kept = OPERATOR.sub(" ", self.text).split()
        while len(kept) > 1 and not fits(kept + operators):
            kept.pop()
        room = characters - sum(len(operator) + 1 for operator in operators)
        return " ".join([" ".join(kept)[:room], *operators]).strip()

    def without_operators(self) -> "Query":
        """The same query for a service that takes sites as lists: those typed as `site:` move there."""
        typed = _SITE.findall(self.text)
        return replace(
            self,
            text=" ".join(_SITE.sub(" ", self.text).split()) or self.text,
            sites=self.sites or [site for minus, site in typed if not minus],
            exclude_sites=self.exclude_sites + [site for minus, site in typed if minus],
        )

    def admits(self, url: str) -> bool:
        host = ""
        with suppress(ValueError):
            host = "." + (urlsplit(url).hostname or "").rstrip(".").encode("idna").decode()
        wanted, unwanted = (tuple(f".{site}" for site in sites) for sites in (self.sites, self.exclude_sites))
        return (host.endswith(wanted) or not wanted) and not host.endswith(unwanted)
