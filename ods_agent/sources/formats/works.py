"""What a paper says of itself, in the tags of a page or the metadata of a PDF, and the notices above its text."""

import re
from collections.abc import Iterable, Mapping
from html import unescape

from ods_agent.core.doi import arxiv_doi, bare_doi, is_preprint
from ods_agent.core.records import Genre, Page, Work
from ods_agent.core.text import columns, one_line, shorten
from ods_agent.evidence.outline import blocks_in
from ods_agent.language import pattern

LONGEST_TITLE = 500
_MOST_AUTHORS = 100
_TOP = 2000  # characters
# Only these, since an abstract may also hold "a<b and c>d".
_INLINE = re.compile(r"</?(?:jats:)?(?:[abiu]|em|strong|italic|bold|su[bp]|scp?|span|mml:\w+)(?: [\w:]+=[^<>]*)?>")
_OWN_DOI = re.compile(r"(?:(?:info:)?doi[:/]? ?|https?://(?:dx\.)?doi\.org/)*10\.\S+", re.I)
_MARKED = pattern(r"^\W*RETRACTED(?: ARTICLE)?\s*(?:[:：\])|–—]|- |$)|<<retracted_mark>>")
_MARKED_PAPER = pattern(r"^\W*(?:retracted|withdrawn)(?: article| paper)?\s*(?:[:：\])]|$)", re.I)
_SAYS_SO = pattern(r"(?:[^.:：。]{0,40}[:：] ?)?[\W\d]*<<was_retracted>>", re.I)
_IS_NOTICE = pattern(r"\W*<<retraction_notice>>", re.I)
_ON_RETRACTION = pattern("<<retraction>>", re.I)
_ABSTRACT = pattern(r"\W*<<abstract>>\s*(?:[:：.\]】]|$)", re.I)
_BACK_MATTER = pattern("<<back_matter>>", re.I)
_GENRES: dict[str, Genre] = {
    "citation_conference_title": "conference",
    "citation_inbook_title": "chapter",
    "citation_dissertation_institution": "thesis",
}
_LONGEST_ABSTRACT, _PARAGRAPH, _SENTENCE = 4500, 300, 50


def plain(markup: object) -> str:
    """A title or a name on one line. Services leave tags in them, and sometimes escape those."""
    return one_line(_INLINE.sub("", re.sub(r"<sup>(?=[-−+]?\d)", "^", unescape(str(markup or "")))))


def work(authors: Iterable[object], when: object, doi: object, others: Iterable[object] = (), **more: object) -> Work:
    """From fields that may be missing or untidy. `more` has the venue, volume, issue and pages."""
    names = [shorten(name, 200) for name in map(plain, authors) if name]
    own, year = bare_doi(str(doi or "")), re.search(r"(?<!\d)(1[5-9]|20)\d\d", str(when))
    return Work.model_validate(
        {
            "authors": names[: _MOST_AUTHORS - 1] + names[_MOST_AUTHORS - 1 :][-1:],  # some styles name the last
            "year": year and int(year[0]),
            "doi": own,
            "other_dois": sorted({bare_doi(str(other)) for other in others} - {own, ""}),
            "preprint": is_preprint(own),
            **{name: shorten(plain(value), 300) for name, value in more.items()},
        }
    )


def page_range(first: object, last: object) -> str:
    return "-".join(dict.fromkeys(str(page) for page in (first, last) if page))


def work_in(tags: Mapping[str, list[str]]) -> Work | None:
    """From Highwire's, PRISM's or Dublin Core's tags, named in lower case. Any page may use the last of these."""

    def every(*names: str) -> list[str]:
        return next((tags[name] for name in names if tags.get(name)), [])

    def first(*names: str) -> str:
        return next(iter(every(*names)), "")

    named = ("citation_doi", "prism.doi", "dc.identifier.doi", "dc.identifier")
    dois = [value for name in named for value in tags.get(name, []) if _OWN_DOI.fullmatch(value)][:1]
    dois = [doi for doi in (arxiv_doi(first("citation_arxiv_id")), *dois) if bare_doi(doi)]
    volume = first("citation_volume", "prism.volume")
    if not (dois or every("citation_title", "citation_journal_title") or (volume and first("prism.publicationname"))):
        return None
    authors = every("citation_author", "citation_authors", "dc.creator")
    facts = work(
        _names(authors[0]) if len(authors) == 1 else authors,
        first("citation_publication_date", "citation_date", "citation_cover_date", "citation_year")
        or first("prism.coverdate", "prism.publicationdate", "citation_online_date", "dc.date.issued", "dc.date"),
        next(iter(dois), ""),
        dois,
        venue=first("citation_journal_title", "citation_conference_title", "prism.publicationname")
        or first("citation_inbook_title", "citation_dissertation_institution", "citation_technical_report_institution")
        or "arXiv" * ("citation_arxiv_id" in tags),
        volume=volume,
        issue=first("citation_issue", "prism.number"),
        pages=first("prism.pagerange")
        or page_range(
            first("citation_firstpage", "prism.startingpage"), first("citation_lastpage", "prism.endingpage")
        ),
    )
    if not first("citation_journal_title"):
        facts.genre = next((genre for tag, genre in _GENRES.items() if first(tag)), None)
    return facts


def _names(text: str) -> list[str]:
    """One field may hold them all. A comma parts whole names, but also a family name from its given name."""
    if re.search("[;；，、]", text):
        return re.split("[;；，、]", text)
    parts = re.split(r",? and |, ?", text)
    are_whole = all(len(part.split()) > 1 and not part.endswith(".") for part in parts)
    return parts if are_whole and "," in text else text.split(" and ") if text.count(",") > 1 else [text]


def is_retracted(title: str, opening: Iterable[str] = (), *, is_paper: bool) -> bool:
    """Whether its title says so, or one of the lines that stand before its prose."""
    if _MARKED.search(title) or (is_paper and _MARKED_PAPER.match(title)):
        return True
    if _IS_NOTICE.match(title) or (not is_paper and _ON_RETRACTION.search(title)):
        return False  # what it calls "this article" is another
    for line in opening:
        is_stamp = len(line) < 20 and (_MARKED.search(line) or (is_paper and _MARKED_PAPER.match(line)))
        if is_stamp or _SAYS_SO.match(line):
            return True
        if line.endswith((".", "。")) and columns(line) > (_PARAGRAPH if is_paper else _SENTENCE):
            break
    return False


def opens_with_retraction(page: Page, *, is_paper: bool) -> bool:
    """Many a file has its title only as its first line."""
    lines = [line.lstrip("# ") for line in page.text[:_TOP].split("\n") if line and not line.startswith("<!--")]
    first = next(iter(lines), "")
    return is_retracted(page.title or first, lines, is_paper=is_paper) or is_retracted(first, is_paper=is_paper)


def is_only_abstract(outline: str, title: str, declared: str) -> bool:
    """Whether a paper's page has an abstract, and no other prose but what every landing page has."""
    abstract = rest = 0
    for block in blocks_in(outline):
        labels = [label for label in block.labels if label not in title and title not in label]
        if block.kind != "text" or any(map(_BACK_MATTER.match, labels)):
            continue
        if any(map(_ABSTRACT.match, [*labels, block.text])) or (block.text[-80:] in declared and block.text[80:]):
            abstract += columns(block.text)
        elif columns(block.text) > _SENTENCE and re.search(r"[.。]\W*\d*\W*$", block.text[-20:]):
            rest += _PARAGRAPH if labels else columns(block.text)
        if abstract > _LONGEST_ABSTRACT or rest >= _PARAGRAPH:
            return False
    return abstract > 0
