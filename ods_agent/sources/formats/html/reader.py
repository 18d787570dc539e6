"""HTML. trafilatura says which text is the content; the markup says where that text stands.

trafilatura's own output loses many headings and terms, and a sentence in a manual means little without them.
"""

import re
from collections.abc import Callable
from itertools import islice

import trafilatura
from lxml.html import HtmlElement
from trafilatura.settings import Extractor

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Omission, Page
from ods_agent.core.text import columns, is_web_address, one_line
from ods_agent.sources.formats.html.blocks import INLINE, HtmlBlock, blocks_of, to_outline
from ods_agent.sources.formats.html.clutter import declutter
from ods_agent.sources.formats.html.code_samples import straighten_code
from ods_agent.sources.formats.html.drawn_values import write_out_entries, write_out_icons
from ods_agent.sources.formats.html.embedded import Carried
from ods_agent.sources.formats.html.emptiness import (
    SHORT_PAGE,
    EmptyShell,
    is_block,
    is_prose,
    is_shell,
    is_walled,
    length,
    list_entries,
    substance,
)
from ods_agent.sources.formats.html.formulas import write_out_formulas
from ods_agent.sources.formats.html.hidden import drop_hidden_text, drop_struck_text
from ods_agent.sources.formats.html.links import links_of
from ods_agent.sources.formats.html.looks import write_out_looks
from ods_agent.sources.formats.html.main_content import content_of
from ods_agent.sources.formats.html.metadata import date_of, tags_of, title_of, with_facts
from ods_agent.sources.formats.html.panels import open_panels
from ods_agent.sources.formats.html.parsing import parse
from ods_agent.sources.formats.html.tables import retag_tables

_ARTICLE = re.compile(r'"(NewsArticle|BlogPosting)"')
# Beyond these, navigation is a negligible part of a page, and the extractor is slow.
_MOST_BLOCKS, _MOST_CHARACTERS = 1500, 300_000
_LONG_MANUAL = 10_000
_LONGEST_TEASER = 120
_SHORTEST_ARTICLE = 80  # trafilatura's 250 is a whole news item in Chinese, and below it the menus are taken too
_FRAMES = "(//iframe | //frame | //object | //embed)[@src or @srcdoc or @data][not(@width < 2 or parent::object)]"
_PARTS = INLINE | frozenset("ol tbody td tfoot th thead tr ul".split())  # of a block, a list or a table
# A table of contents has no text once its lists of links are gone, yet no script would add any.
_MANY_ENTRIES, _LONG_INDEX = 50, 1000
_LONGEST_LABEL, _MOST_OMITTED = 20, 1000

_Omitted = dict[Omission, dict[HtmlElement, str]]  # each element with the text that it held


def read_html(
    url: str,
    text: str,
    *,
    quickly: bool = False,
    is_sheet: bool = False,
    on_tree: Callable[[HtmlElement], None] | None = None,
) -> Page:
    """`quickly` goes by the markup alone, which is several times faster than finding the article first."""
    tree = parse(text)
    _kept_alive = list(tree.iter())  # or lxml would make every element anew for each pass over the tree
    if on_tree:
        on_tree(tree)
    local = not is_web_address(url)
    carried, links = Carried(tree), [] if local else links_of(url, tree)
    tags = tags_of(tree)
    entries_listed = list_entries(tree)
    is_index = entries_listed > _MANY_ENTRIES
    blocks, omitted = _blocks_as_seen(tree, is_sheet=is_sheet)
    title = title_of(tree, blocks)
    if quickly:
        inside = _in_main(tree, blocks) or blocks
        content = [block for block in inside if block.rank or not block.is_link]  # links alone are menus
    else:
        article = bool(_ARTICLE.search(carried.linked_data) or tree.find_class("hentry"))
        content = _content(tree, blocks, title, replies=not article) or content_of(blocks, None, title)
    shell = False
    if length(content) < SHORT_PAGE:
        shell = not is_index and is_shell(tree, content, substance(content))
        if not is_walled(tree, title, content, by_scripts=False) and (found := _unshown(carried, blocks, shell)):
            content, shell = [*(content if substance(content) and not shell else []), *found], False
    if not local and is_walled(tree, title, content, by_scripts=not (shell and carried.has_code)):
        raise OdsError(ErrorKind.BLOCKED, "It shows a bot check, a login wall or a demand for JavaScript.")
    if not local and shell and carried.has_code:
        raise EmptyShell(ErrorKind.UNREADABLE, "It is empty without JavaScript.")
    published = None if quickly else date_of(url, tree, carried.linked_data, blocks, title)
    outline = to_outline(content or (blocks if links else []), "line" if local else None)  # an index is all links
    left_out = _counted(omitted, content)
    if entries_listed > max(_LONG_INDEX, 2 * len(content)):  # such lists are no menu, but most of what it holds
        left_out["list_entry"] = entries_listed - sum(block.kind == "item" for block in content)
    page = Page(url=url, title=title, text=outline, published=published, links=links, left_out=left_out)
    return with_facts(page, tags, blocks)


def _blocks_as_seen(tree: HtmlElement, *, is_sheet: bool = False) -> tuple[list[HtmlBlock], _Omitted]:
    """What a page says by drawing is put in words first, so that the extractor and the blocks agree on it."""
    write_out_formulas(tree)
    struck = drop_struck_text(tree)
    straighten_code(tree)
    write_out_looks(tree)
    retag_tables(tree)
    write_out_icons(tree)
    open_panels(tree)
    hidden = drop_hidden_text(tree, is_sheet=is_sheet)
    declutter(tree)
    entries = write_out_entries(tree)
    frames = dict.fromkeys(tree.xpath(_FRAMES), "")
    return blocks_of(tree), {"deleted_text": struck, "hidden_text": hidden, "embedded_object": frames, "other": entries}


def _counted(omitted: _Omitted, content: list[HtmlBlock]) -> dict[Omission, int]:
    """Only what stood among the content's own blocks, and is no copy of its words."""
    if not any(omitted.values()):
        return {}
    homes = {home for block in content for home in (block.element, block.element.getparent())}
    said = "\n".join(block.text for block in content)

    def counts(kind: Omission, element: HtmlElement, text: str) -> bool:
        above = (each for each in element.iterancestors() if each in homes or each.tag not in _PARTS)
        if homes.isdisjoint(islice(above, 1 if kind == "hidden_text" else 3)):
            return False
        words = one_line(text)
        if kind == "hidden_text" and columns(words[:100]) <= _LONGEST_LABEL:  # too short to be told from a copy
            return any(map(str.isalnum, words)) and not element.xpath("ancestor-or-self::*[self::a or self::button]")
        if kind in ("hidden_text", "other"):
            return words[:60] not in said
        return kind == "embedded_object" or bool(words)

    return {
        kind: sum(counts(kind, *part) for part in islice(parts.items(), _MOST_OMITTED))
        for kind, parts in omitted.items()
    }


def _unshown(carried: Carried, shown: list[HtmlBlock], shell: bool) -> list[HtmlBlock]:
    """The article, if the page carries one and shows at most a teaser. What a wall holds back is left alone."""
    said = substance(shown)
    if any(is_block(block.text) for block in said):
        return []
    known = {block.text for block in said}
    best: list[HtmlBlock] = []
    least = _SHORTEST_ARTICLE if shell else max(_SHORTEST_ARTICLE, min(length(said), SHORT_PAGE))
    for tree in carried.articles(from_any_data=shell or length(said) < _LONGEST_TEASER):
        blocks = [block for block in _blocks_as_seen(tree)[0] if block.text not in known]
        own = substance(blocks)
        if (size := sum(columns(block.text) for block in own)) > least:
            kept = set(map(id, own))
            best, least = [block for block in blocks if block.rank or id(block) in kept], size
    return best


def _content(tree: HtmlElement, blocks: list[HtmlBlock], title: str, *, replies: bool) -> list[HtmlBlock]:
    inside = _in_main(tree, blocks) or ([] if _has_menus(blocks) else blocks)
    technical = sum(block.kind in ("term", "code") for block in inside)
    if length(inside) > _LONG_MANUAL and technical > 10:  # a manual that is plainly all content needs no extractor
        return content_of(inside, None, title)
    prose = [block for block in blocks if not block.is_link]
    if len(prose) > _MOST_BLOCKS or length(prose) > _MOST_CHARACTERS or len(blocks) > 4 * _MOST_BLOCKS:
        return []
    content = content_of(blocks, _extract(tree, fast=True), title, replies=replies)
    if (
        length(content) < length(list(filter(is_prose, prose))) / 2
    ):  # only then are the slower extractors worth their time
        return content_of(blocks, _extract(tree, fast=False), title, replies=replies)
    return content


def _has_menus(blocks: list[HtmlBlock]) -> bool:
    return length([block for block in blocks if block.is_link]) > length(blocks) / 20


def _in_main(tree: HtmlElement, blocks: list[HtmlBlock]) -> list[HtmlBlock]:
    elements = {element for main in tree.xpath("(//main|//@role[. = 'main']/..)[1]") for element in main.iter()}
    return [block for block in blocks if block.element in elements]


def _extract(tree: HtmlElement, *, fast: bool) -> str:
    options = Extractor(output_format="python", comments=False, fast=fast)
    options.min_extracted_size = _SHORTEST_ARTICLE
    body = getattr(trafilatura.bare_extraction(tree, options=options), "body", None)
    return "" if body is None else "".join(body.itertext())
