"""Taking out of a page what its structure shows to be no content: contents lists and teasers."""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from ods_agent.sources.formats.html.parsing import having

_CONTENTS = re.compile(r"(?:^|[\s_-])(?:toc|toctree|table-of-contents|list-of-\w+|breadcrumbs?)(?:$|[\s_-])", re.I)
_APPARATUS = re.compile(
    r"(?<!\S)(mw-editsection|navbox|references|reference-list|screen-reader-text|sr-only|video-player|video-js)(?!\S)"
)
_NOT_WORD = re.compile(r"[\W_]+")
_LONGEST_TEASER = 700


def squash(text: str) -> str:
    return _NOT_WORD.sub("", text)


def declutter(tree: HtmlElement) -> None:
    _drop(having(tree, "class", _APPARATUS))
    _drop([element for element in tree.iter("div", "ul", "ol", "dl", "table", "aside") if _is_contents(element)])
    _drop(_teasers(tree))


def _drop(elements: list[HtmlElement]) -> None:
    for element in elements:
        element.clear(keep_tail=True)


def _is_contents(element: HtmlElement) -> bool:
    if not _CONTENTS.search(f"{element.get('class', '')} {element.get('id', '')}"):
        return False
    # The name alone is not enough: a class such as "has-toc" may be on the article itself.
    prose = sum(len(paragraph.text_content()) for paragraph in element.iter("p") if paragraph.find("a") is None)
    linked = sum(len(squash(link.text_content())) for link in element.iter("a"))
    return prose < 200 and linked > len(squash(element.text_content())) / 5


def _teasers(tree: HtmlElement) -> list[HtmlElement]:
    """Three or more short cards side by side, each under a headline that leads to another page."""
    rows: dict[HtmlElement, list[HtmlElement]] = defaultdict(list)
    headlines = [heading for heading in tree.iter("h2", "h3", "h4", "h5") if _leads_away(heading)]
    for heading in headlines if len(headlines) > 2 else []:
        card = heading
        for parent in heading.iterancestors():
            if len(parent.text_content()) > _LONGEST_TEASER or len(parent.xpath(".//h1|.//h2|.//h3|.//h4|.//h5")) > 1:
                if card is not heading:
                    rows[parent].append(card)
                break
            card = parent
    return [card for row, cards in rows.items() if len(cards) > 2 and not _is_in_prose(row) for card in cards]


def _leads_away(heading: HtmlElement) -> bool:
    link = next(heading.iter("a"), None)
    link = next(heading.iterancestors("a"), None) if link is None else link
    if link is None or "#" in link.get("href", "#"):
        return False
    return len(link.text_content().strip()) > 0.8 * len(heading.text_content().strip())


def _is_in_prose(row: HtmlElement) -> bool:
    """Cards among an article's paragraphs, or straight under its headline, are the article: a list of picks."""
    return bool(row.xpath("(.|..)/p[string-length(normalize-space()) > 60]|(.|..)/h1"))
