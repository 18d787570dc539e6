"""HTML. trafilatura says which text is the content; the markup says where that text stands.

trafilatura's own output loses many headings and terms, and a sentence in a manual means little without them.
"""

import re

import lxml.html
import trafilatura
from lxml.etree import ParserError
from lxml.html import HtmlElement
from trafilatura.settings import Extractor

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.text import is_web_address, printable
from ods_agent.evidence.bot_checks import is_wall
from ods_agent.sources.formats.html.blocks import Block, blocks_of, is_too_deep, to_outline
from ods_agent.sources.formats.html.clutter import declutter
from ods_agent.sources.formats.html.main_content import content_of
from ods_agent.sources.formats.html.title_and_date import date_of, title_of

MAX_TAGS = 1_000_000
_LONGEST_WALL = 600
_END = re.compile(r"</(body|html)>", re.I)  # browsers read on past these, and pages count on it
_ARTICLE = re.compile(r'"(NewsArticle|BlogPosting)"')
# Beyond these, navigation is a negligible part of a page, and the extractor is slow.
_MOST_BLOCKS, _MOST_CHARACTERS = 1500, 300_000
_LONG_MANUAL = 10_000
_SHORTEST_ARTICLE = 80  # trafilatura's 250 is a whole news item in Chinese, and below it the menus are taken too


def read_html(url: str, text: str, *, quickly: bool = False) -> Page:
    """`quickly` goes by the markup alone, which is several times faster than finding the article first."""
    if text.count("<") > MAX_TAGS:
        raise OdsError(ErrorKind.TOO_LARGE, f"It has over {MAX_TAGS:,} HTML tags. Split it.")
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        tree = lxml.html.document_fromstring(_END.sub("", printable(text)).encode(), parser)
    except ParserError:
        return Page(url=url, title="", text="")
    if is_too_deep(parser):
        raise OdsError(ErrorKind.UNREADABLE, "Its HTML is nested too deeply to be read. Save it as text or PDF.")
    local = not is_web_address(url)
    linked_data = " ".join(tree.xpath("//script[@type='application/ld+json']/text()"))
    declutter(tree)
    blocks = blocks_of(tree)
    title = title_of(tree, blocks)
    if quickly:
        inside = _in_main(tree, blocks) or blocks
        content = [block for block in inside if block.rank or not block.is_link]  # links alone are menus
        return Page(url=url, title=title, text=to_outline(content, "line"))
    published = date_of(url, tree, linked_data, blocks, title)
    article = bool(_ARTICLE.search(linked_data) or tree.find_class("hentry"))
    content = _content(tree, blocks, title, replies=not article) or content_of(blocks, None, title)
    if not local and _is_walled(tree, title, content):
        raise OdsError(ErrorKind.BLOCKED, "It shows a bot check, a login wall or a demand for JavaScript.")
    return Page(url=url, title=title, text=to_outline(content, "line" if local else None), published=published)


def _content(tree: HtmlElement, blocks: list[Block], title: str, *, replies: bool) -> list[Block]:
    inside = _in_main(tree, blocks)
    technical = sum(block.kind in ("term", "code") for block in inside)
    if _length(inside) > _LONG_MANUAL and technical > 10:  # a manual that marks its content needs no extractor
        return content_of(inside, None, title)
    prose = [block for block in blocks if not block.is_link]
    if len(prose) > _MOST_BLOCKS or _length(prose) > _MOST_CHARACTERS or len(blocks) > 4 * _MOST_BLOCKS:
        return []
    content = content_of(blocks, _extract(tree, fast=True), title, replies=replies)
    if (
        _length(content) < _length(list(filter(_is_prose, prose))) / 2
    ):  # only then are the slower extractors worth their time
        return content_of(blocks, _extract(tree, fast=False), title, replies=replies)
    return content


def _in_main(tree: HtmlElement, blocks: list[Block]) -> list[Block]:
    elements = {element for main in tree.xpath("(//main|//@role[. = 'main']/..)[1]") for element in main.iter()}
    return [block for block in blocks if block.element in elements]


def _is_walled(tree: HtmlElement, title: str, content: list[Block]) -> bool:
    """A wall is short and says so up front. A login box at the foot of a short article is not one."""
    if _length(content) >= _LONGEST_WALL:
        return False
    opening = [title, *(block.text for block in content[:4])]
    if not any(map(_is_prose, content)):
        opening += tree.xpath("//noscript//text()")
    return is_wall(" ".join(opening)) or _length([b for b in content if is_wall(b.text)]) > _length(content) / 5


def _is_prose(block: Block) -> bool:
    return not block.is_link and (
        len(block.text) > 80
        or block.kind == "row"
        or (block.text.endswith(("。", ".")) and not block.text.endswith("..."))
    )


def _length(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks)


def _extract(tree: HtmlElement, *, fast: bool) -> str:
    options = Extractor(output_format="python", comments=False, fast=fast)
    options.min_extracted_size = _SHORTEST_ARTICLE
    body = getattr(trafilatura.bare_extraction(tree, options=options), "body", None)
    return "" if body is None else "".join(body.itertext())
