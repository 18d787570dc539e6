"""Medicine and the life sciences, from Europe PMC: PubMed, PubMed Central and preprints. It needs no key."""

from contextlib import suppress
from datetime import date
from typing import Any

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.core.threads import share_of_time
from ods_agent.sources.formats.works import work
from ods_agent.sources.providers import Provider, Query, Rate
from ods_agent.sources.providers.papers import JATS, field, keywords, paper, rows

_Id = tuple[str, str]  # a record's source, and its id there


class Europepmc(Provider):
    service = "Europe PMC"
    url_setting = "europepmc_url"
    rate = Rate(5, 1)

    def search(self, query: Query) -> list[Hit]:
        # Of Lucene's signs, only a hyphen can be left in a keyword. Quotes make it text.
        if not (words := " ".join(f'"{word}"' if "-" in word else word for word in keywords(query))):
            return []
        if query.since:
            words = f"({words}) AND FIRST_PDATE:[{query.since} TO {max(query.since, date.today()).year + 1}-12-31]"
        found = self._find(words, "core", query.count)
        dois = {_id(item): item.get("doi") for item in found}
        # A link between a preprint and its published form names a record, but not that record's DOI.
        if missing := sorted({_id(link) for item in found for link in _links(item, "preprint")} - set(dois)):
            wanted = " OR ".join(f'(SRC:{source} AND EXT_ID:"{name}")' for source, name in missing[:40])
            with suppress(OdsError, LookupError), share_of_time(0.3):  # the hits are good without it
                dois |= {_id(item): item.get("doi") for item in self._find(wanted, "lite", len(missing))}
        return [self._hit(query, item, dois) for item in found if item.get("title")]

    def _find(self, words: str, detail: str, count: int) -> list[dict[str, Any]]:
        params = {"query": words, "format": "json", "resultType": detail, "pageSize": count}
        reply = self.get_json(f"{self.url}/search", params)
        if "errCode" in reply:
            raise OdsError(ErrorKind.INVALID_INPUT, "Europe PMC rejected the query. Try other words.")
        if "resultList" not in reply and reply["hitCount"]:  # a reply with neither is a failure, not emptiness
            raise KeyError("resultList")
        return rows(reply, "resultList", "result")

    def _hit(self, query: Query, item: dict[str, Any], dois: dict[_Id, Any]) -> Hit:
        journal = item.get("journalInfo")
        facts = work(
            map(_name, rows(item, "authorList", "author") or (item.get("authorString") or "").rstrip(".").split(", ")),
            item.get("pubYear") or item.get("firstPublicationDate"),
            item.get("doi"),
            (link.get("doi") or dois.get(_id(link)) or link.get("reference") for link in _links(item, "preprint")),
            venue=field(journal, "journal", "title") or field(item, "bookOrReportDetails", "publisher"),
            volume=field(journal, "volume"),
            issue=field(journal, "issue"),
            pages=item.get("pageInfo"),
        )
        kinds = {str(kind).lower() for kind in rows(item, "pubTypeList", "pubType")}
        facts.preprint |= item.get("source") == "PPR"
        facts.retracted = "retracted publication" in kinds or bool(_links(item, "retraction in"))
        copies = [item.get("isOpenAccess") == "Y" and item.get("pmcid") and f"{self.url}/{item['pmcid']}{JATS}"] + [
            copy.get("url")
            for copy in rows(item, "fullTextUrlList", "fullTextUrl")
            if copy.get("availabilityCode") in ("OA", "F") and copy.get("documentStyle") in ("pdf", "html")
        ]
        home, day = "https://europepmc.org/article/" + "/".join(_id(item)), item.get("firstPublicationDate")
        return paper(
            query, facts, item["title"].removesuffix("."), item.get("abstractText"), day, home=home, copies=copies
        )


def _id(item: dict[str, Any]) -> _Id:
    return str(item.get("source")), str(item.get("id"))


def _links(item: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    links = rows(item, "commentCorrectionList", "commentCorrection")
    return [link for link in links if str(link.get("type")).lower().startswith(kind)]


def _name(author: dict[str, Any] | str) -> Any:
    if isinstance(author, str):
        return author
    parts = filter(None, [author.get("lastName"), author.get("firstName") or author.get("initials")])
    return ", ".join(parts) or author.get("collectiveName") or author.get("fullName")
