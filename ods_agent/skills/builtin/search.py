from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.config.settings import Hosts
from ods_agent.core.records import Hits, Literature
from ods_agent.language import region_of
from ods_agent.language.detection import language_of
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


class SearchInput(BaseModel):
    query: str = Field(min_length=1, max_length=400, pattern=r"\S", description="What to search for")
    region: str | None = Field(
        None,
        pattern="^[a-z]{2}-[a-z]{2}$",
        description="Such as us-en or cn-zh; by default the query's language decides",
    )
    since: date | None = Field(None, description="Prefer pages from this day on")
    sites: Hosts = Field([], description="Prefer pages on these hosts")
    exclude_sites: Hosts = Field([], description="Avoid pages on these hosts")
    literature: Literature | None = Field(None, description="Look for papers first, unless search.providers is set")


class Search(Skill):
    name = "search"
    description = "Search the web and list the pages found, with their titles and snippets."
    input_model = SearchInput
    permissions = ("network",)
    routable = False

    def run(self, args: SearchInput, context: Context) -> Hits:
        from ods_agent.sources.providers import Query
        from ods_agent.sources.web.search import WebSearch

        region = args.region or region_of(language_of(args.query))
        count = context.settings.search.hits_per_query
        query = Query(args.query, region, count, args.since, args.sites, args.exclude_sites)
        return context.client(WebSearch).search(query, args.literature)

    def describe(self, data: dict[str, Any]) -> str:
        return f"{len(data['hits'])} found by {data['provider']}" if data["hits"] else "nothing found"
