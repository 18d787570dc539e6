"""Papers of every field, from OpenAlex. A key is optional, and raises the daily budget."""

import re
from typing import Any

from ods_agent.clients.http import Reply
from ods_agent.clients.retries import retry_after
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Genre, Hit
from ods_agent.sources.formats.works import page_range, work
from ods_agent.sources.providers import Provider, Query, Rate
from ods_agent.sources.providers.base import given
from ods_agent.sources.providers.papers import JATS, field, keywords, on_arxiv, paper, rows

_FIELDS = (
    "id,ids,doi,title,display_name,type,publication_year,publication_date,authorships,biblio,is_retracted,"
    "abstract_inverted_index,primary_location,best_oa_location,locations"
)
_GENRES: dict[str, Genre] = {
    "book": "book",
    "book-chapter": "chapter",
    "dissertation": "thesis",
    "conference": "conference",
    "conference-paper": "conference",
}


class Openalex(Provider):
    service = "OpenAlex"
    url_setting = "openalex_url"
    key_setting = "openalex_api_key"
    key_variable = "OPENALEX_API_KEY"
    rate = Rate(10, 1)

    def search(self, query: Query) -> list[Hit]:
        if not (words := keywords(query)):  # an empty search would list every work
            return []
        since = query.since and f"from_publication_date:{query.since}"
        params = given(search=" ".join(words), per_page=query.count, select=_FIELDS, filter=since)
        found = self.get_json(f"{self.url}/works", params)["results"]
        return [self.hit_of(query, item) for item in rows(found) if item.get("title") or item.get("display_name")]

    def failure(self, reply: Reply) -> OdsError | None:
        is_spent = re.fullmatch(r"0[.0]*", reply.headers.get("X-RateLimit-Remaining", ""))
        if reply.status == 429 and (is_spent or b"insufficient budget" in reply.body.lower()):
            more = "add credit" if self.key else f"set {self._key_origin} to a free key"
            message = f"OpenAlex's budget for today is spent. Wait until midnight UTC, or {more}."
            seconds = retry_after(reply.headers.get("X-RateLimit-Reset"))  # from now, unlike GitHub's
            return OdsError(ErrorKind.NO_CREDIT, message, retry_after=seconds)
        return self.error(ErrorKind.BAD_KEY, reply) if reply.status == 403 and self.key else super().failure(reply)

    def hit_of(self, query: Query, item: dict[str, Any]) -> Hit:
        best, places = item.get("best_oa_location"), rows(item, "locations")
        homes = [field(place, "landing_page_url") for place in (best, *places)]
        arxiv = next((found for found in map(on_arxiv, homes) if found[0]), ("", []))
        facts = work(
            (field(by, "author", "display_name") or by.get("raw_author_name") for by in rows(item, "authorships")),
            item.get("publication_year") or item.get("publication_date"),
            item.get("doi") or arxiv[0],
            [arxiv[0], *(home for home in homes if "doi.org/" in str(home))],
            venue=field(item, "primary_location", "source", "display_name"),
            volume=field(item, "biblio", "volume"),
            issue=field(item, "biblio", "issue"),
            pages=page_range(field(item, "biblio", "first_page"), field(item, "biblio", "last_page")),
        )
        facts.preprint |= item.get("type") == "preprint"
        venue_type = field(item, "primary_location", "source", "type")
        facts.genre = _GENRES.get(str(item.get("type"))) or _GENRES.get(str(venue_type))
        facts.retracted = item.get("is_retracted") is True
        in_pmc = re.search(r"(?i)/articles/(?:PMC)?(\d+)", f"{field(item, 'ids', 'pmcid')} {homes}")
        copies = [
            None if on_arxiv(homes[0])[0] else field(best, "pdf_url"),
            best and in_pmc and f"{self.settings.search.europepmc_url}/PMC{in_pmc[1]}{JATS}",
            *arxiv[1],
            *(place.get("pdf_url") for place in places if place.get("is_oa") and not on_arxiv(place.get("pdf_url"))[0]),
            None if field(best, "pdf_url") or on_arxiv(homes[0])[0] else homes[0],
        ]
        index = item.get("abstract_inverted_index") or {}
        abstract = " ".join(word for _, word in sorted((at, word) for word in index for at in index[word] or ()))
        title = item.get("title") or item.get("display_name")
        home = field(item, "primary_location", "landing_page_url") or item.get("id")
        return paper(query, facts, title, abstract, item.get("publication_date"), home=home, copies=copies)
