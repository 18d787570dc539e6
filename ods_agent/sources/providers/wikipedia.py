"""Wikipedia's own search, in the question's language. It needs no key."""

from urllib.parse import quote

from ods_agent.errors import ErrorKind, OdsError
from ods_agent.records import Hit
from ods_agent.sources.providers import Provider, Query, Rate, hit
from ods_agent.sources.providers.base import text_of


class Wikipedia(Provider):
    url_setting = "wikipedia_url"
    rate = Rate(3, 0.9)  # three at once, 200 a minute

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
