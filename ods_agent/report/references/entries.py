"""The entries of a source list that are references: those of papers, and in a style all but results."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ods_agent.core.doi import doi_url
from ods_agent.core.records import Source
from ods_agent.core.report import Report
from ods_agent.core.text import one_line
from ods_agent.language import say
from ods_agent.report.references.facts import is_reference, names_of, year_of

# While an entry is one text, these private characters stand around its italics, and for its address and its DOI.
_ITALIC, _ADDRESS, _DOI = "\ue020", "\ue021", "\ue022"
_PRIVATE = re.compile("[\ue020-\ue022]")
_LINKS = re.compile(rf"({_ADDRESS}|(?:https?://(?:dx\.)?doi\.org/|(?i:doi): ?)?{_DOI})")


@dataclass(frozen=True)
class Piece:
    """The address has no text, since each form has its own rules on how much of one to show."""

    kind: Literal["text", "italic", "doi", "address"]
    text: str = ""
    link: str = ""


def entries_of(report: Report) -> dict[int, list[Piece]]:
    """By the source's number. Each names the address that was read, after its DOI, for `ods check` to read again."""
    sources = [_tidied(source) for source in report.marked_sources() if is_reference(source)]
    texts = {source.id: _plain(source, report.language) for source in sources if source.authors or source.doi}
    if report.cite:
        from ods_agent.report.references.csl import Style

        cited = [source for source in sources if source.cited]
        texts |= {s.id: f"({say(report.language, 'unstyled')}) {_plain(s, report.language)}" for s in cited}
        # The library fails in many ways on a style that it does not fully know, and that must not cost the report.
        with suppress(Exception):
            style = Style(report.cite, _ITALIC)
            for source in cited:
                with suppress(Exception):
                    texts[source.id] = style.format(source, report.day, url=_ADDRESS, doi=_DOI)
    return {source.id: _pieces(texts[source.id], source) for source in sources if source.id in texts}


def cautions_of(source: Source, language: str) -> list[str]:
    """Besides a retraction, which stands out by itself."""
    return [say(language, name) for name in ("preprint", "abstract_only", "snippet_only") if getattr(source, name)]


def _tidied(source: Source) -> Source:
    texts = {name: _PRIVATE.sub("", getattr(source, name)) for name in ("title", "venue", "volume", "issue", "pages")}
    return source.model_copy(update=texts | {"authors": [_PRIVATE.sub("", name) for name in source.authors]})


def _plain(source: Source, language: str) -> str:
    names, year = [family for family, _ in names_of(source)], year_of(source)
    who = say(language, "et_al", names[0]) if len(names) > 2 else say(language, "two_authors").join(names)
    opening = [who, source.title] if who else [source.title]
    opening[0] += f" ({year})" if year else ""
    parts = [*opening, source.venue and f"{_ITALIC}{source.venue}{_ITALIC}"]
    text = re.sub("(?<=[.?!。？！])\0|(\0)", lambda gap: ". " if gap[1] else " ", "\0".join(filter(None, parts)))
    links = [f"https://doi.org/{_DOI}"] * bool(source.doi) + [_ADDRESS] * (not _is_at_its_doi(source))
    return one_line(", ".join([text, *links]))


def _pieces(text: str, source: Source) -> list[Piece]:
    if _ADDRESS not in text and not (_DOI in text and _is_at_its_doi(source)):
        text += f" {_ADDRESS}"
    pieces = []
    for at, run in enumerate(text.split(_ITALIC)):
        for part in filter(None, _LINKS.split(run)):
            if part == _ADDRESS:
                pieces.append(Piece("address"))
            elif part.endswith(_DOI):
                pieces.append(Piece("doi", part.replace(_DOI, source.doi), doi_url(source.doi)))
            else:
                pieces.append(Piece("italic" if at % 2 else "text", part))
    return pieces


def _is_at_its_doi(source: Source) -> bool:
    return bool(source.doi) and source.url.lower() in (doi_url(source.doi).lower(), f"https://doi.org/{source.doi}")
