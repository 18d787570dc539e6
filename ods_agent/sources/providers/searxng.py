"""A SearXNG server of the user's own."""

import re

from ods_agent.clients.http import Reply
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.sources.providers import Provider, Query, hit
from ods_agent.sources.providers.base import QueryFailure

_COMMAND = re.compile(r"(?<!\S)[!:<]+")  # SearXNG would obey a word that starts with one of these


class Searxng(Provider):
    service = "SearXNG"
    url_setting = "searxng_url"

    def search(self, query: Query) -> list[Hit]:
        reply = self.get_json(
            self.url.removesuffix("/search") + "/search",
            {
                "q": _COMMAND.sub("", query.with_operators()),
                "format": "json",
                "language": query.language,
                "time_range": query.period(),
            },
        )
        if not reply["results"] and (down := reply.get("unresponsive_engines")):
            reasons = ", ".join(f"{engine}: {reason}" for engine, reason, *_ in down[:5])
            throttled = re.search("(?i)too many|captcha|suspended", reasons)
            kind = ErrorKind.THROTTLED if throttled else ErrorKind.UNAVAILABLE
            # Some engine is nearly always suspended, so another query may well find something.
            raise QueryFailure(
                kind, f"SearXNG's engines {'are throttled' if throttled else 'failed'} ({reasons}). Wait a while."
            )
        return [hit(r.get("url"), r.get("title"), r.get("content"), r.get("publishedDate")) for r in reply["results"]]

    def failure(self, reply: Reply) -> OdsError | None:
        if reply.status == 403 or (reply.status == 200 and reply.body.lstrip().startswith(b"<")):
            message = "SearXNG does not give JSON. Turn on JSON output: add json to search.formats in its settings.yml."
            return OdsError(ErrorKind.MISCONFIGURED, message)
        return super().failure(reply)
