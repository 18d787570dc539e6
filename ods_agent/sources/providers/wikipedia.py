"""Wikipedia's own search, in the question's language. It needs no key."""

from urllib.parse import quote

from ods_agent.errors import ErrorKind, OdsError
from ods_agent.evidence.question import analyse
from ods_agent.records import Hit
from ods_agent.sources.providers.base import Provider, Query, hit, text_of


class Wikipedia(Provider):
    service = "Wikipedia"

    def search(self, query: Query) -> list[Hit]:
        site = self.settings.search.wikipedia_url.replace("{language}", query.language)
        # It wants every word to match, which a whole question rarely does.
        keywords = " ".join(analyse(query.text).keywords) or query.text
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
