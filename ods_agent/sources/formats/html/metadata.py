"""What a page says of itself: its title, its date and, for a paper, the facts of its reference."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from ods_agent.core.records import Page
from ods_agent.core.text import is_web_address, one_line
from ods_agent.language import pattern
from ods_agent.language.dates import YEAR, as_date, date_in
from ods_agent.sources.formats.html.blocks import HtmlBlock
from ods_agent.sources.formats.works import is_only_abstract, is_retracted, plain, work_in

_SEPARATOR = re.compile(r"$| [-–—·•:»]+ | ?[|｜_]| ?[-–—](?![ -~])|: ")
_NO_TITLE = re.compile(r"untitled.*|document|index|home|", re.I)
_IN_ADDRESS = re.compile(rf"/{YEAR}[-/]?(?P<month>[01]\d)[-/]?(?P<day>[0-3]\d)(?=[-/_.]|$)")
_PUBLISHED = re.compile(r"publish|pub_?date|pub_?time|issued|created|(^|[.:_-])date$", re.I)
_MODIFIED = re.compile(r"modified|updated?_?time", re.I)
_BYLINE_CLASS = re.compile(r"byline|dateline|publish|posted|(?<![a-z])(pub|post)?(date|time|meta)(?![a-z])", re.I)
_BYLINE = pattern("<<byline>>", re.I)
_FOOTER = pattern(r"(<<last_updated>>)\D{0,12}\d.{0,20}", re.I)
_LONGEST_BYLINE = 120

_ABOVE, _BELOW = 4, 40  # blocks around the headline, among which a notice stands


def title_of(tree: HtmlElement, blocks: list[HtmlBlock]) -> str:
    """The declared title, less the site's name where a heading shows where that begins."""
    declared = tree.xpath("//meta[@property='og:title']/@content") + tree.xpath(
        "(//title[not(ancestor::svg)])[1]/text()"
    )
    names = [name for name in map(one_line, declared) if not _NO_TITLE.fullmatch(name)]
    headings = [block.text for block in sorted(blocks, key=lambda block: block.level) if block.kind == "heading"]
    for heading in headings[:20]:
        for name in names:
            leads = name.startswith(heading) and _SEPARATOR.match(name, len(heading)) and len(heading) > len(name) / 5
            if leads or (heading in name and len(heading) > len(name) * 0.6):
                return heading
    return next(iter(names + headings), "")


def date_of(url: str, tree: HtmlElement, linked_data: str, blocks: list[HtmlBlock], title: str) -> date | None:
    """A wrong date is worse than none, so none is taken from the running text."""
    found = filter(None, _dates(url, tree, linked_data, blocks, title))
    return next((day for day in found if date(1990, 1, 1) < day <= date.today() + timedelta(days=1)), None)


def _dates(url: str, tree: HtmlElement, linked_data: str, blocks: list[HtmlBlock], title: str) -> Iterator[date | None]:
    yield from map(date_in, _declared(tree, linked_data, _PUBLISHED, "datePublished"))
    yield from map(date_in, _bylines(blocks, title))
    if is_web_address(url):
        yield as_date(_IN_ADDRESS.search(urlsplit(url).path))
    yield from map(date_in, _declared(tree, linked_data, _MODIFIED, "dateModified"))
    for block in blocks[-12:]:
        if block.kind in ("text", "item") and (found := _FOOTER.search(block.text[-400:])):
            yield date_in(found[0])


def _declared(tree: HtmlElement, linked_data: str, names: re.Pattern[str], schema_name: str) -> Iterator[str]:
    for meta in tree.iter("meta"):
        if names.search(meta.get("property") or meta.get("name") or ""):
            yield meta.get("content") or ""
    yield from re.findall(rf'"{schema_name}"\s*:\s*"([^"]+)', linked_data)
    for element in tree.xpath("(//@itemprop[contains(., $name)])[1]/..", name=schema_name):
        yield element.get("content") or element.get("datetime") or element.text_content()


def _bylines(blocks: list[HtmlBlock], title: str) -> Iterator[str]:
    """Short lines beside the headline that are marked or worded as a byline."""
    headlines = [at for at, block in enumerate(blocks) if block.kind == "heading" and block.text in title]
    at = min(headlines, key=lambda at: blocks[at].level, default=0)
    for block in blocks[at + 1 : at + 7] + blocks[max(0, at - 2) : at]:
        if block.kind in ("text", "item") and len(block.text) <= _LONGEST_BYLINE and block.links < len(block.text):
            classes = " ".join(block.element.xpath("(..|descendant-or-self::*)/@class")[:20])
            sentence = block.text.endswith((".", "。")) and not block.text.endswith("m.")
            stamped = re.match(r"\W*\d{4}\S{4,7} ?\d\d:\d\d", block.text)
            if not sentence:
                yield from block.element.xpath("(descendant-or-self::time/@datetime)[1]")
                if stamped or _BYLINE.search(block.text) or _BYLINE_CLASS.search(classes):
                    yield block.text


def tags_of(tree: HtmlElement) -> dict[str, list[str]]:
    tags = defaultdict(list)
    for meta in tree.iter("meta"):
        name = (meta.get("name") or meta.get("property") or "").lower().replace(":", ".")
        if name and (content := one_line(meta.get("content") or "")):
            tags[re.sub(r"^bepress_|(?<=^dc)terms", "", name)].append(content)
    return dict(tags)


def with_facts(page: Page, tags: dict[str, list[str]], blocks: list[HtmlBlock]) -> Page:
    """`blocks` are all of the page's, since a publisher's banner is seldom part of the article."""
    headlines = (at for at, block in enumerate(blocks) if block.kind == "heading" and block.level == 1)
    at = next(headlines, 0)
    facts = work_in(tags)
    opening = [block.text for block in blocks[max(0, at - _ABOVE) : at + _BELOW] if facts or not block.is_link]
    if not facts:
        return page.model_copy(update={"retracted": is_retracted(page.title, opening, is_paper=False)})
    title = plain(next(iter(tags.get("citation_title") or tags.get("dc.title") or []), "")) or page.title
    facts.retracted = is_retracted(page.title, is_paper=True) or is_retracted(title, opening, is_paper=True)
    declared = " ".join(text for name in ("citation_abstract", "dc.description") for text in tags.get(name, []))
    is_abstract = is_only_abstract(page.text, title, declared)
    return page.model_copy(update=dict(facts) | {"title": title, "abstract_only": is_abstract})
