"""Papers among the sources: telling that two are one work, and saying which it is."""

from collections.abc import Iterable
from typing import Any

from ods_agent.core.records import Excerpt, Hit, Page, PageBlock, Source, Work
from ods_agent.core.text import is_web_address, shorten
from ods_agent.language.words import comparable

_SHORTEST_TITLE = 20  # characters; many papers are called "Introduction"
_MOST_AUTHORS = 3
_AFTER_ALL_TEXT = 1_000_000


def call_to_read(hit: Hit, *, whole: bool = False) -> tuple[str, dict[str, Any]]:
    """The skill and its arguments. A provider gives the text of a page that would block us."""
    if hit.text or hit.full_text or hit.doi:
        return "read_hit", {"hit": hit, "whole": whole}
    return ("fetch_page", {"url": hit.url}) if is_web_address(hit.url) else ("read_file", {"path": hit.url})


def is_same_work(one: Hit | Page, other: Hit | Page) -> bool:
    """By a DOI or else, as a preprint and its published form may be, by their title and an author."""
    if {one.doi, *one.other_dois} & {other.doi, *other.other_dois} - {""}:
        return True
    if not (one.preprint or other.preprint) or len(one.title) < _SHORTEST_TITLE:
        return False
    return comparable(one.title) == comparable(other.title) and bool(_family_names(one) & _family_names(other))


def with_facts_of(page: Page, forms: Iterable[Work]) -> Page:
    """Named as the published form, if one is among them. A retraction of any holds for all."""
    known = [page, *forms]
    best = min(known, key=lambda form: (form.preprint, not form.doi, not form.authors))
    dois = dict.fromkeys(doi for form in known for doi in (form.doi, *form.other_dois) if doi and doi != best.doi)
    facts = best.model_dump(include=set(Work.model_fields))
    return page.model_copy(update=facts | {"other_dois": list(dois), "retracted": any(one.retracted for one in known)})


def as_one(known: Page, other: Page) -> Page:
    """Two forms of a work. The text is that of the one which has more of it, or else of the published one."""
    fuller = min(known, other, key=lambda page: (page.snippet_only, page.abstract_only, page.preprint))
    return with_facts_of(fuller, [known, other])


def byline(source: Source) -> str:
    """For a model. Nothing if it is no paper."""
    authors = "; ".join(source.authors[:_MOST_AUTHORS]) + " et al." * (len(source.authors) > _MOST_AUTHORS)
    facts = [shorten(authors, 120), source.year if authors or source.doi else None, shorten(source.venue, 80)]
    facts += ["a preprint" * source.preprint, "RETRACTED: this paper has been retracted" * source.retracted]
    return ", ".join(str(fact) for fact in facts if fact)


def bylines_as_excerpts(sources: Iterable[Source]) -> list[Excerpt]:
    """A claim may say who wrote a paper, or that it was retracted, which its text need not."""
    return [
        Excerpt((PageBlock("text", f"{line}."),), source.id, _AFTER_ALL_TEXT)
        for source in sources
        if (line := byline(source))
    ]


def _family_names(work: Work) -> set[str]:
    families = (author.partition(",")[0] for author in work.authors)
    return {word for family in families for word in comparable(family).split()[-1:]}
