"""Papers on arXiv. It needs no key."""

from datetime import date, timedelta
from xml.etree import ElementTree

from ods_agent.core.doi import arxiv_doi
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.sources.formats.works import is_retracted, work
from ods_agent.sources.providers import Provider, Query, Rate
from ods_agent.sources.providers.papers import paper

_ATOM = "{http://www.w3.org/2005/Atom}"
_ARXIV = "{http://arxiv.org/schemas/atom}"
_MOST_KEYWORDS = 8


class Arxiv(Provider):
    service = "arXiv"
    url_setting = "arxiv_url"
    rate = Rate(1, 3)

    def search(self, query: Query) -> list[Hit]:
        parts = [f"all:{word.lower()}" for word in query.keywords[:_MOST_KEYWORDS]]
        if query.since:
            until = max(query.since, date.today()) + timedelta(1)  # its clock is GMT, which may be a day ahead
            parts.append(f"submittedDate:[{query.since:%Y%m%d}0000 TO {until:%Y%m%d}2359]")
        params = {"search_query": " AND ".join(parts), "max_results": query.count, "sortBy": "relevance"}
        feed = ElementTree.fromstring(self.request("GET", f"{self.url}/api/query", params=params).body)
        if feed.tag != f"{_ATOM}feed":
            raise ValueError("not a feed")
        hits = [_hit(query, entry) for entry in feed.findall(f"{_ATOM}entry")]
        if [found.title for found in hits] == ["Error"]:
            raise OdsError(ErrorKind.INVALID_INPUT, "arXiv rejected the query. Try other words.")
        return hits


def _hit(query: Query, entry: ElementTree.Element) -> Hit:
    home, title, abstract, day = (entry.findtext(_ATOM + name, "") for name in ("id", "title", "summary", "published"))
    home = home.strip().replace("http://arxiv.org/", "https://arxiv.org/")
    authors = (name.text for name in entry.iterfind(f"{_ATOM}author/{_ATOM}name"))
    published_as = entry.findtext(f"{_ARXIV}doi", "").split()
    facts = work(authors, day, arxiv_doi(home.partition("/abs/")[2]), published_as, venue="arXiv")
    facts.preprint = True
    facts.retracted = is_retracted("", [entry.findtext(f"{_ARXIV}comment", "")], is_paper=True)
    links = (link.get("href", "") for link in entry.iterfind(f"{_ATOM}link[@title='pdf']"))
    pdf = next(links, home.replace("/abs/", "/pdf/")).replace("http://arxiv.org/", "https://arxiv.org/")
    # Not every paper has a form in HTML, and arXiv's Crawl-delay leaves time for only one try.
    copies = [pdf] if pdf != home else []
    return paper(query, facts, title, abstract, day, home=home, copies=copies)
