"""Tavily's search API. It needs a key."""

from ods_agent.core.errors import ErrorKind
from ods_agent.core.records import Hit
from ods_agent.sources.providers import Provider, Query, Rate, hit
from ods_agent.sources.providers.base import given

_COUNTRIES = {"cn": "china"}


class Tavily(Provider):
    url_setting = "tavily_url"
    key_setting = "tavily_api_key"
    key_variable = "TAVILY_API_KEY"
    needs_key = True
    rate = Rate(100, 60)
    statuses = {432: ErrorKind.NO_CREDIT, 433: ErrorKind.NO_CREDIT}

    def search(self, query: Query) -> list[Hit]:
        query = query.without_operators()
        body = given(
            query=query.text[:399],
            max_results=query.count,
            include_published_date=True,
            country=_COUNTRIES.get(query.country),
            start_date=query.since and query.since.isoformat(),
            include_domains=query.sites if len(query.sites) <= 300 else None,
            exclude_domains=query.exclude_sites[:150],
        )
        found = self.post_json(f"{self.url}/search", body).get("results") or []
        return [hit(r.get("url"), r.get("title"), r.get("content"), r.get("published_date")) for r in found]
