"""Where a page sends its reader: to another address, or to its own next page.

A manual's next chapter and a blog's next post are marked just as a next page is. Their addresses and labels differ.
"""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urldefrag, urljoin

from ods_agent.core.errors import OdsError
from ods_agent.core.records import Page
from ods_agent.core.text import is_web_address
from ods_agent.evidence.scope import site_of
from ods_agent.language import pattern
from ods_agent.sources.formats import read_page

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_REFRESH = re.compile(r"""\s*(\d{1,4})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)
_AT_ONCE, _LONGEST_DELAY = 1, 30  # seconds

_NEXT_PAGE = pattern(r"\W*<<next_page>>\W*", re.I)
_NEXT = pattern(r"\W*(<<next_page>>|<<next_link>>)\b|\W*<<next_page>>|[>›»→]$", re.I)
_PAGER_WORDS = pattern(r"<<next_page>>|<<page_counter>>|<<next_link>>|\b(go to|page)\b|[\W\d_]", re.I)
_MARKED_NEXT = re.compile(r"(?<![^\s_-])next(?![^\s_-])", re.I)
_COUNTER = pattern("<<page_counter>>", re.I)
_PAGE_IN_ADDRESS = re.compile(r"(?:[?&](?:paged?|page_?n(?:o|um\w*)|pg|pn)=|/page[/-]?)(\d{1,4})(?=$|[&/.])", re.I)
_ADDED_NUMBER = re.compile(r"(?:[-_/,.](?:p|page-?)?|[?&]p=)2(?!\d)|[?&](?:start|offset)=\d+", re.I)
_CHAPTER = re.compile(r"(?<![a-z])(ch|chap|chapter|lesson|part|s|sec|section|step|id|p(?==))[\W_]?$", re.I)
_TITLE_END = re.compile(r" [-–—|] |[|｜_]")
_LONGEST_ADDRESS, _MOST_LINKS = 2000, 20


@dataclass(frozen=True)
class NextPage:
    url: str
    is_numbered: bool  # its address says that it is a page


@dataclass
class Exits:
    """The ways out of one page. It has none until its tree has been looked at."""

    url: str
    number: int  # of the page, as far as the reader knows
    following: NextPage | None = None
    refreshes: list[tuple[int, str | None]] = field(default_factory=list)  # after how many seconds, and to where

    def look_at(self, tree: "HtmlElement") -> None:
        self.following = _next_page(tree, self.url, self.number)
        for meta in tree.xpath("//meta[@http-equiv][not(ancestor::noscript)]"):
            if meta.get("http-equiv").lower() == "refresh" and (found := _REFRESH.match(meta.get("content", ""))):
                self.refreshes.append((int(found[1]), _absolute(_base(tree, self.url), found[2])))

    def forwarded_to(self, *, is_stub: bool) -> str | None:
        """A page with something to say may also refresh, after a while, to keep itself current or to log out."""
        for delay, target in self.refreshes:
            if delay <= (_LONGEST_DELAY if is_stub else _AT_ONCE):
                return None if target == urldefrag(self.url).url else target
        return None


def page_with_exits(exits: Exits, body: bytes, content_type: str) -> tuple[Page | OdsError, Exits]:
    """A page that cannot be read may still send its reader on."""
    try:
        return read_page(exits.url, body, content_type, on_tree=exits.look_at), exits
    except OdsError as error:
        return error, exits


def _next_page(tree: "HtmlElement", url: str, number: int) -> NextPage | None:
    url, base = urldefrag(url).url, _base(tree, url)
    labels: dict[str, list[str]] = {}
    for link in tree.iter("a", "link"):
        if link.get("href", "#").startswith("#"):
            continue
        text = " ".join(("".join(link.itertext()) if len(link) else link.text or "").split())[:400]
        own = [label for label in (text, link.get("title"), link.get("aria-label")) if label]
        marked = _MARKED_NEXT.search(f"{link.get('rel', '')} {link.get('class', '')}")
        if len(labels) < _MOST_LINKS and (marked or text == str(number + 1) or any(map(_NEXT.match, own))):
            target = _absolute(base, link.get("href", ""))
            if target and target != url and site_of(target) == site_of(url):
                labels.setdefault(target, []).extend(own)
    for target, said in labels.items():
        if (stated := page_number(target)) and _without_page(target) == _without_page(url):
            if stated == (page_number(url) or 1) + 1 or (stated == 1 and not page_number(url)):  # some count from 0
                return NextPage(target, is_numbered=True)
        elif not any(_PAGER_WORDS.sub("", label) for label in said):  # or it names something else
            says_page = any(map(_NEXT_PAGE.fullmatch, said))
            if _adds_a_number(url, target) or _counts_on(url, target, number) or (says_page and _counts_pages(tree)):
                return NextPage(target, is_numbered=False)
    return None


def _counts_pages(tree: "HtmlElement") -> bool:
    """Whether it says such as "page 1 of 3" anywhere."""
    return any(len(text) < 80 and _COUNTER.search(text) for body in tree.iter("body") for text in body.itertext())


def page_number(url: str) -> int | None:
    found = _PAGE_IN_ADDRESS.search(url)
    return int(found[1]) if found else None


def is_same_title(title: str, other: str) -> bool:
    """But for a page number, and what follows the title proper."""
    one, two = (_letters(re.sub(r"\d", "", _COUNTER.sub("", _TITLE_END.split(t)[0]))) for t in (title, other))
    return one.startswith(two) or two.startswith(one) or bool(_COUNTER.search(other))


def _base(tree: "HtmlElement", url: str) -> str:
    return _absolute(url, tree.xpath("string(//base/@href)")) or url


def _absolute(base: str, href: str) -> str | None:
    try:
        target = urldefrag(urljoin(base, href.strip())).url
    except ValueError:
        return None
    return target if is_web_address(target) and len(target) <= _LONGEST_ADDRESS else None


def _without_page(url: str) -> str:
    return _letters(_PAGE_IN_ADDRESS.sub("", url).partition("://")[2])


def _adds_a_number(url: str, target: str) -> bool:
    """As story.html leads to story_2.html."""
    shorter = (target[: found.start()] + target[found.end() :] for found in _ADDED_NUMBER.finditer(target))
    return _letters(url) in map(_letters, shorter)


def _counts_on(url: str, target: str, number: int) -> bool:
    """As story-2.html leads to story-3.html, but chapter-2.html or post-812.html do not lead on."""
    ours, theirs = re.split(r"(\d+)", url), re.split(r"(\d+)", target)
    changed = [at for at, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other]
    if len(ours) != len(theirs) or len(changed) != 1 or changed[0] % 2 == 0:
        return False
    before, old, new = ours[changed[0] - 1], int(ours[changed[0]]), int(theirs[changed[0]])
    if before.endswith(("start=", "offset=")):
        return new > old
    return (old, new) == (number, number + 1) and (number > 1 or not _CHAPTER.search(before))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
