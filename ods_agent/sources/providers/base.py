"""What a search provider declares, and what it must do."""

import os
from abc import ABC, abstractmethod
from contextlib import suppress
from datetime import date
from email.utils import parsedate_to_datetime
from typing import Any

from ods_agent.clients.http import HttpClient, Reply
from ods_agent.clients.retries import retry_after
from ods_agent.core.config import Settings
from ods_agent.core.config.loading import variable_for
from ods_agent.core.config.settings import SearchSettings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.core.text import one_line, printable, shorten
from ods_agent.sources.providers.pacing import Rate
from ods_agent.sources.providers.query import Query


class QueryFailure(OdsError):
    """A failure that says nothing about the next query, so the provider is not rested for it."""


class Provider(HttpClient, ABC):
    """Returns no hits when there are none, and raises `OdsError` when it could not look."""

    url = ""
    url_setting: str | None = None  # the key of [search] that gives `url`
    former_url: str | None = None  # also the service's own, as older settings files have it
    key_setting: str | None = None  # the key of [search] that gives `key`
    key_variable: str | None = None  # the customary variable, read only for the service's own address
    needs_key = False
    rate = Rate(16, 0)
    statuses: dict[int, ErrorKind] = {}  # where the service departs from HTTP's usual meanings
    note_when_empty = ""
    attempts = 1  # the caller retries, so that each attempt waits its turn

    def __init__(self, settings: Settings) -> None:
        """Raises if something that it needs is not set."""
        super().__init__(settings)
        self.service = self.service or type(self).__name__
        self.timeout = settings.search.timeout
        if self.url_setting:
            self.url = getattr(settings.search, self.url_setting)
            if not self.url:
                message = f"{self.service} needs an address. Set {_variable(self.url_setting)}."
                raise OdsError(ErrorKind.MISCONFIGURED, message)
        self.key, self._key_origin = self._find_key()
        if self.needs_key and not self.key:
            raise OdsError(ErrorKind.MISCONFIGURED, f"{self.service} needs a key. Set {self._key_origin}.")
        if not (self.key.isascii() and self.key.isprintable()):
            message = f"{self._key_origin} holds a character that no key has. Copy it again."
            raise OdsError(ErrorKind.MISCONFIGURED, message)

    @abstractmethod
    def search(self, query: Query) -> list[Hit]: ...

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def failure(self, reply: Reply) -> OdsError | None:
        if reply.status == 202:  # a holding page in place of results
            return self.error(ErrorKind.THROTTLED, reply)
        usual = super().failure(reply)
        kind = self.statuses.get(reply.status) or (usual and usual.kind)
        return (kind and self.error(kind, reply)) or usual

    def error(self, kind: ErrorKind, reply: Reply) -> OdsError | None:
        """The failure with its next step, for the kinds where that is known. It never quotes the reply."""
        wait = "Wait a while." if self.key or not self._key_origin else f"Wait a while, or set {self._key_origin}."
        problems = {
            ErrorKind.THROTTLED: ("is throttling requests", wait),
            ErrorKind.NO_CREDIT: ("is out of credit", "Add some, or wait for the plan to renew."),
            ErrorKind.BAD_KEY: ("refused the key", f"Check {self._key_origin or _variable(self.url_setting)}."),
        }
        if kind == ErrorKind.NOT_FOUND and self.url_setting:
            kind = ErrorKind.MISCONFIGURED
            problems[kind] = ("is not at that address", f"Check {_variable(self.url_setting)}.")
        if kind not in problems:
            return None
        what, advice = problems[kind]
        message = f"{self.service} {what} (HTTP {reply.status}). {advice}"
        return OdsError(kind, message, retry_after=retry_after(reply.headers.get("Retry-After")))

    def _find_key(self) -> tuple[str, str]:
        """The key, and the variable that gave it or should."""
        if self.key_setting and (key := getattr(self.settings.search, self.key_setting)):
            return key.get_secret_value(), _variable(self.key_setting)
        home = SearchSettings.model_fields[self.url_setting].default if self.url_setting else self.url
        if self.key_variable and self.url in (home, self.former_url):
            return os.environ.get(self.key_variable, "").strip(), self.key_variable
        return "", _variable(self.key_setting) if self.key_setting else ""


def _variable(setting: str | None) -> str:
    return variable_for(f"search.{setting}") if setting else "its settings"


def hit(url: Any, title: Any, snippet: Any, published: Any = None) -> Hit:
    """A hit from a service's fields, any of which may be missing."""
    day = None
    with suppress(ValueError, OverflowError):
        day = parsedate_to_datetime(str(published)).date()
    with suppress(ValueError):
        day = date.fromisoformat(str(published)[:10])
    return Hit(
        url=one_line(str(url or "")),
        title=shorten(str(title or ""), 160),
        snippet=shorten(str(snippet or ""), 1500),
        published=day,
    )


def given(**fields: Any) -> dict[str, Any]:
    """The fields that have a value, since some services refuse null."""
    return {name: value for name, value in fields.items() if value}


def text_of(markup: str | None) -> str:
    """A snippet without the tags that highlight its matches."""
    from lxml import html

    return html.fromstring(f"<p>{printable(markup or '')}</p>").text_content()
