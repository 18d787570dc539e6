"""Telling a bot check, a login wall or a demand for JavaScript from content."""

from ods_agent.core.records import Hit, Page
from ods_agent.language import pattern

_WALL = pattern("<<bot_check>>")  # in lower case, which is several times faster than ignoring case


def is_wall(text: str) -> bool:
    """Meant for short texts: an article may well discuss captchas."""
    return bool(_WALL.search(text.lower()))


def snippet_page(hit: Hit) -> Page:
    """What stands in for a page that could not be read. The search engine may have met the same wall."""
    snippet = "" if is_wall(hit.snippet) else hit.snippet
    return Page(url=hit.url, title=hit.title or hit.url, text=snippet, published=hit.published, snippet_only=True)
