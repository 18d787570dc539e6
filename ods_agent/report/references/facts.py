"""What every form of a reference must know of a source."""

import re
from dataclasses import dataclass

from ods_agent.core.records import Source
from ods_agent.core.text import is_web_address, one_line

_THREAD = re.compile(r"/(?:questions|q|a)/\d+(?:/|$)")  # of Stack Exchange, whose authors go by any name
_ORGANISATION = re.compile(
    r"(?i)[\d&()]|\b(?:the|of|for|and|on|inc|ltd|team|group|project|study|network|council|committee|commission"
    r"|collaborat\w+|consortium|investigators|contributors|organi[sz]ation|association|society|academy|college"
    r"|institutes?|university|cent(?:er|re)s?|agency|office|bureau|foundation|initiative|alliance|program(?:me)?"
    r"|panel|force|research|laboratory|labs?|nations|ai)\b(?<!(?-i:Ai|On))"
)
_FAMILY_FIRST = re.compile(r"(.*[a-z].*) ([A-Z]{1,3})")  # Moss AB
_GIVEN_FIRST = re.compile(r"(.+?) ((?:[a-z']+ |(?:Van|Von|De|Del|Di|Da|La|Le) )*\S+(?: (?:Jr|Sr|II|III)\.?)?)")


@dataclass(frozen=True)
class Kind:
    """A kind of source as each format names it, and the field that its venue goes in."""

    csl: str
    csl_venue: str
    bibtex: str
    bibtex_venue: str
    ris: str
    ris_venue: str


_KINDS = {
    "article": Kind("article-journal", "container-title", "article", "journal", "JOUR", "T2"),
    "conference": Kind("paper-conference", "container-title", "inproceedings", "booktitle", "CPAPER", "T2"),
    "chapter": Kind("chapter", "container-title", "incollection", "booktitle", "CHAP", "T2"),
    "book": Kind("book", "publisher", "book", "publisher", "BOOK", "PB"),
    "thesis": Kind("thesis", "publisher", "phdthesis", "school", "THES", "PB"),
    "preprint": Kind("article", "publisher", "misc", "howpublished", "UNPB", "T2"),
    "page": Kind("webpage", "container-title", "online", "howpublished", "ELEC", "T2"),
    "document": Kind("document", "container-title", "misc", "howpublished", "GEN", "T2"),
}


def is_reference(source: Source) -> bool:
    """The result of a query or a skill is none."""
    return bool(source.url) and not source.query and not source.url.startswith("skill:")


def kind_of(source: Source) -> Kind:
    if source.preprint:
        return _KINDS["preprint"]
    if source.genre:
        return _KINDS[source.genre]
    if source.venue and not _THREAD.search(source.url):
        return _KINDS["article"]
    return _KINDS["page" if is_web_address(source.url) and not source.doi else "document"]


def year_of(source: Source) -> int | None:
    return source.year or (source.published.year if source.published else None)


def names_of(source: Source) -> list[tuple[str, str]]:
    """Family and given names. An organisation, a user's name and a name in one word have only the first."""
    names = filter(None, map(one_line, source.authors))
    return [(name, "") if _THREAD.search(source.url) else _parts(name) for name in names]


def _parts(name: str) -> tuple[str, str]:
    family, comma, given = map(str.strip, name.partition(","))
    if re.fullmatch(r"[\u3400-\u9fff, ]+", name):
        return re.sub("[, ]", "", name), ""
    if _ORGANISATION.search(name) and not (comma and " " not in family):
        return name, ""
    if comma:
        return family or given, family and given
    if found := _FAMILY_FIRST.fullmatch(name):
        return found[1], found[2]
    found = _GIVEN_FIRST.fullmatch(name)
    return (found[2], found[1]) if found else (name, "")
