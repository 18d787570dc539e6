"""What a search provider is given, and what it must do."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from ods_agent.clients.http import HttpClient
from ods_agent.records import Hit
from ods_agent.text import one_line, shorten


@dataclass(frozen=True)
class Query:
    text: str
    region: str = "us-en"  # country, then language
    count: int = 5
    since: date | None = None
    sites: list[str] = field(default_factory=list)
    exclude_sites: list[str] = field(default_factory=list)

    @property
    def language(self) -> str:
        return self.region.rpartition("-")[2]

    def period(self) -> str | None:
        """The shortest of day, week, month and year that reaches back to `since`."""
        days = (date.today() - self.since).days if self.since else 10_000
        return next(
            (name for name, most in {"day": 1, "week": 7, "month": 31, "year": 366}.items() if days <= most), None
        )


class Provider(HttpClient, ABC):
    """Returns no hits when there are none, and raises `OdsError` when it could not look."""

    attempts = 2

    @abstractmethod
    def search(self, query: Query) -> list[Hit]: ...


def hit(url: Any, title: Any, snippet: Any, published: Any = None) -> Hit:
    """A hit from a service's fields, any of which may be missing."""
    day = None
    with suppress(ValueError):
        day = date.fromisoformat(str(published)[:10])
    return Hit(
        url=one_line(str(url or "")),
        title=shorten(str(title or ""), 160),
        snippet=shorten(str(snippet or ""), 1500),
        published=day,
    )


def text_of(markup: str | None) -> str:
    """A snippet without the tags that highlight its matches."""
    from bs4 import BeautifulSoup

    return BeautifulSoup(f"<p>{markup or ''}</p>", "html.parser").get_text()
