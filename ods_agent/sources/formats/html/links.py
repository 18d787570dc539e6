"""A page's links to other pages, with the words that say where they lead."""

import re
from collections import Counter
from contextlib import suppress
from urllib.parse import urljoin

from lxml.html import HtmlElement

from ods_agent.core.records import Link
from ods_agent.core.text import is_web_address, one_line

MOST_LINKS = 500
_MOST_MENTIONS = 3  # of one address, whose words are kept
_LONGEST_TEXT, _LONGEST_ADDRESS, _AROUND = 160, 500, 80
_NOT_A_PAGE = re.compile(r"(?i)\.(css|js|png|jpe?g|gif|svg|ico|webp|mp[34]|zip|t?gz|xz|bz2|exe|dmg|deb|whl)(\?|$)")
_MENUS = "//nav//a | //header//a | //footer//a | //*[@role='navigation']//a"


def links_of(url: str, tree: HtmlElement) -> list[Link]:
    """One for each address. Those in menus come last, and so are the first to go from a page with too many."""
    menus = set(tree.xpath(_MENUS))
    links: dict[str, Link] = {}
    mentions: Counter[str] = Counter()
    for anchor in sorted(tree.iter("a"), key=lambda anchor: anchor in menus):
        href = anchor.get("href", "").partition("#")[0].strip()
        if not href or "nofollow" in anchor.get("rel", "") or (href not in links and len(links) == MOST_LINKS):
            continue
        mentions[href] += 1
        if mentions[href] <= _MOST_MENTIONS:
            link = links.setdefault(href, Link(url=href))
            text = one_line(f"{''.join(anchor.itertext())} {anchor.get('title', '')}"[:_LONGEST_TEXT])
            link.text = link.text if text in link.text else f"{link.text} {text}".strip()
            link.around = link.around or _around(anchor)
    base = url
    with suppress(ValueError):
        base = urljoin(url, tree.xpath("string(//base/@href)"))
    for link in links.values():
        with suppress(ValueError):
            link.url = urljoin(base, one_line(link.url))
    return [link for link in links.values() if _is_a_page(link.url) and link.url != url]


def _around(anchor: HtmlElement) -> str:
    previous, parent = anchor.getprevious(), anchor.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else ""
    return one_line(f"{(before or '')[-_AROUND:]} {(anchor.tail or '')[:_AROUND]}")


def _is_a_page(url: str) -> bool:
    return is_web_address(url) and len(url) <= _LONGEST_ADDRESS and not _NOT_A_PAGE.search(url)
