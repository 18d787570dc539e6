"""What the scholarly providers share: a paper as a hit, and one hit for all its forms."""

import re
from collections.abc import Iterable
from dataclasses import replace
from html import unescape
from typing import Any

from ods_agent.core.doi import arxiv_doi, doi_url
from ods_agent.core.records import Hit, Work
from ods_agent.core.text import is_web_address, shorten
from ods_agent.sources.formats.works import LONGEST_TITLE, is_retracted, plain
from ods_agent.sources.formats.writing import heading, paragraph
from ods_agent.sources.providers.base import hit
from ods_agent.sources.providers.query import Query

JATS = "/fullTextXML"  # how the address of a paper's text at Europe PMC ends
_BLOCKING = ["doi.org", "ncbi.nlm.nih.gov", "europepmc.org"]  # their pages, or those they lead to, refuse programs
_ON_ARXIV = re.compile(r"https?://(?:\w+\.)?arxiv\.org/(?:abs|pdf)/(.+?)(?:\.pdf)?")
_HEADING = re.compile(r"<(?:h\d|(?:jats:)?title)>([^<>]*)</[\w:]+>")
_BREAK = re.compile(r"</?(?:jats:)?(?:p|br|sec|div|li|[ou]l|h\d|title) ?/?>")


def paper(query: Query, facts: Work, title: Any, abstract: Any, day: Any, *, home: Any, copies: Iterable[Any]) -> Hit:
    """`home` is its page at the publisher or the service, and `copies` are where its text is open, best first."""
    title, home = shorten(plain(title), LONGEST_TITLE), str(home or "")
    url = doi_url(facts.doi) if facts.doi else home
    if home and query.admits(home) != query.admits(url):  # a DOI would hide the site that the user asked about
        url = home
    blocks = [
        heading(part, 2) if is_heading % 2 else paragraph(part)
        for piece in _BREAK.split(_HEADING.sub("<br>\0\\1\0<br>", unescape(str(abstract or ""))))
        for is_heading, part in enumerate(map(plain, piece.split("\0")))
    ]
    prose = [block for block in blocks if block and not block.startswith("## ")]
    readable = replace(query, sites=[], exclude_sites=query.exclude_sites + _BLOCKING)
    about = {
        "title": title,
        "text": "\n\n".join(filter(None, [heading(title, 1), *blocks])) if prose else "",
        "is_abstract": bool(prose),
        "full_text": [
            copy for copy in dict.fromkeys(map(str, copies)) if is_web_address(copy) and readable.admits(copy)
        ],
        "retracted": facts.retracted or is_retracted(title, prose[:1], is_paper=True),
    }
    return hit(url, title, " ".join(prose), day).model_copy(update=dict(facts) | about)


def on_arxiv(url: Any) -> tuple[str, list[str]]:
    """The DOI and the copies of the paper at this address, if that is arXiv's."""
    if found := _ON_ARXIV.fullmatch(str(url)):
        return arxiv_doi(found[1]), [f"https://arxiv.org/pdf/{found[1]}"]
    return "", []


def keywords(query: Query) -> list[str]:
    """A few, since every one must match. None holds a wildcard, or is in capitals and so an operator."""
    words = re.findall(r"\w+(?:[.'-]\w+)*", " ".join(query.without_operators().keywords).lower()[:200])
    return [word for word in words if word not in ("and", "or", "not")][:8]


def field(data: Any, *path: str) -> Any:
    """What lies at this path in a reply, any step of which may be missing or null."""
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def rows(data: Any, *path: str) -> list[Any]:
    found = field(data, *path)
    return [row for row in (found if isinstance(found, list) else [found]) if row]


def one_for_each_paper(hits: Iterable[Hit]) -> list[Hit]:
    """Hits that share a DOI become one, in the place of the first, and in the published form if there is one."""
    kept: list[Hit] = []
    for found in hits:
        same = [at for at, other in enumerate(kept) if _dois(found) & _dois(other)]
        for at in reversed(same):
            found = _joined(kept.pop(at), found)
        kept.insert(same[0] if same else len(kept), found)
    return kept


def _dois(found: Hit) -> set[str]:
    return {found.doi, *found.other_dois} - {""}


def _joined(first: Hit, second: Hit) -> Hit:
    main, other = sorted((first, second), key=lambda found: found.preprint)
    is_same_form = main.preprint == other.preprint  # a preprint's venue, or its withdrawal, is not the paper's
    lent = Hit.model_fields if is_same_form else ("authors", "snippet", "text", "is_abstract")
    copies = list(dict.fromkeys(main.full_text + other.full_text))
    return main.model_copy(
        update={name: getattr(main, name) or getattr(other, name) for name in lent}
        | {
            "other_dois": sorted((_dois(main) | _dois(other)) - {main.doi}),
            "full_text": sorted(copies, key=lambda copy: is_same_form and not copy.endswith(JATS)),
        }
    )
