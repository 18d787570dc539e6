"""Wikipedia's own search, in the question's language. It needs no key."""

from urllib.parse import quote

from ods_agent.clients.http import Reply
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.sources.providers import Provider, Query, Rate, hit
from ods_agent.sources.providers.base import text_of

_IDENTIFIED = Rate(3, 0.9)  # three at once, 200 a minute


class Wikipedia(Provider):
    url_setting = "wikipedia_url"
    rate = Rate(10, 60)  # what Wikimedia allows a client that gives no contact

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if settings.search.contact:
            self.rate = _IDENTIFIED

    def error(self, kind: ErrorKind, reply: Reply) -> OdsError | None:
        error = super().error(kind, reply)
        if error and kind is ErrorKind.THROTTLED and not self.settings.search.contact:
            error.message += " It allows more if ODS_SEARCH__CONTACT gives your e-mail address or web page."
        return error

    def search(self, query: Query) -> list[Hit]:
        site = self.url.replace("{language}", query.language)
        keywords = " ".join(query.keywords)
        reply = self.get_json(
            f"{site}/w/api.php",
            {"action": "query", "list": "search", "format": "json", "srsearch": keywords[:300], "srlimit": query.count},
        )
        if error := reply.get("error"):
            throttled = error.get("code") in ("ratelimited", "maxlag")
            kind = ErrorKind.THROTTLED if throttled else ErrorKind.UNAVAILABLE
            raise OdsError(
                kind, f"Wikipedia {'is throttling' if throttled else 'refused'} the search ({error.get('code')})."
            )
        return [
            hit(f"{site}/wiki/{quote(item['title'].replace(' ', '_'))}", item["title"], text_of(item.get("snippet")))
            for item in reply["query"]["search"]
        ]
