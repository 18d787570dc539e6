"""Brave's search API. It needs a key."""

from ods_agent.clients.http import Reply
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.sources.providers import Provider, Query, Rate, hit
from ods_agent.sources.providers.base import text_of

_LANGUAGES = {"zh": "zh-hans", "ja": "jp", "pt": "pt-pt"}
_COUNTRIES = {"uk": "gb"}
_CODES = {b"SUBSCRIPTION_TOKEN_INVALID": ErrorKind.BAD_KEY, b"QUOTA_LIMITED": ErrorKind.NO_CREDIT}


class Brave(Provider):
    url_setting = "brave_url"
    key_setting = "brave_api_key"
    key_variable = "BRAVE_API_KEY"
    needs_key = True
    rate = Rate(1, 1)  # the slowest plan's

    def search(self, query: Query) -> list[Hit]:
        reply = self.get_json(
            f"{self.url}/res/v1/web/search",
            {
                "q": query.with_operators(characters=400, words=50),
                "count": query.count,
                "country": _COUNTRIES.get(query.country, query.country).upper(),
                "search_lang": _LANGUAGES.get(query.language, query.language),
                "freshness": query.date_range("to"),
                "text_decorations": "false",
            },
        )
        found = (reply.get("web") or {}).get("results") or []
        return [hit(r.get("url"), r.get("title"), text_of(r.get("description")), r.get("page_age")) for r in found]

    def headers(self) -> dict[str, str]:
        return {"X-Subscription-Token": self.key, "Accept": "application/json"}

    def failure(self, reply: Reply) -> OdsError | None:
        # A bad key shares its status with a bad parameter, and a spent quota with throttling.
        kind = next((kind for code, kind in _CODES.items() if reply.status >= 400 and code in reply.body), None)
        return self.error(kind, reply) if kind else super().failure(reply)
