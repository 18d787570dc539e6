"""Bocha (博查), a search API that can be reached from mainland China. It needs a key."""

from dataclasses import replace

from ods_agent.core.errors import ErrorKind
from ods_agent.core.records import Hit
from ods_agent.sources.providers import Provider, Query, hit
from ods_agent.sources.providers.base import given


class Bocha(Provider):
    url_setting = "bocha_url"
    former_url = "https://api.bochaai.com"
    key_setting = "bocha_api_key"
    key_variable = "BOCHA_API_KEY"
    needs_key = True
    statuses = {403: ErrorKind.NO_CREDIT}

    def search(self, query: Query) -> list[Hit]:
        query = query.without_operators()
        body = given(
            query=query.text,
            count=query.count,
            summary=True,
            freshness=query.date_range(".."),
            include="|".join(query.sites),
            exclude="|".join(query.exclude_sites),
        )
        reply = self.request("POST", f"{self.url}/v1/web-search", body=body)
        answer = reply.json()
        # The body has a status of its own, which may differ from HTTP's.
        if failure := self.failure(replace(reply, status=int(answer["code"]))):
            raise failure
        return [
            hit(
                page.get("url"),
                page.get("name"),
                page.get("summary") or page.get("snippet"),
                page.get("datePublished") or page.get("dateLastCrawled"),  # which, despite its name, says the same
            )
            for page in ((answer.get("data") or {}).get("webPages") or {}).get("value") or []
        ]
