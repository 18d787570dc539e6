"""Choosing the blocks that are a page's content, given the text that an extractor found."""

import re
from itertools import compress, dropwhile, groupby, islice

from lxml.html import HtmlElement

from ods_agent.core.text import columns
from ods_agent.evidence.bot_checks import is_wall
from ods_agent.language import pattern
from ods_agent.sources.formats.html.blocks import HtmlBlock
from ods_agent.sources.formats.html.clutter import squash
from ods_agent.sources.formats.html.panels import PANEL

_SHINGLE = 12
_NEAR = 3  # levels of the tree
_NO_LABEL = (99, 99)
_FLOW = frozenset("blockquote dd dl dt li ol p pre section table tbody td ul".split())
_REPLY = re.compile(r"comment|reply|replies|answer", re.I)
_THREAD = re.compile(
    r"(?<![\w-])(question|thread|forum|topic-(body|post))(?![a-z])|QAPage|DiscussionForumPosting", re.I
)
ASIDE = re.compile(
    r"(?<![a-z])(ads?|advert\w*|caption|credit|footer|newsletter|promo|related|share|sidebar)(?![a-z])", re.I
)
_INTRODUCES = pattern("<<introduces_a_list>>")
_SHORT_PAGE = 800  # columns
_CREDIT = pattern(
    "<<credit_line>>",
    re.I,
)
_FURTHER_READING = pattern(r"\W*<<further_reading>>\W*", re.I)


def content_of(blocks: list[HtmlBlock], extracted: str | None, title: str, *, replies: bool = False) -> list[HtmlBlock]:
    """With no `extracted` text, everything but links counts."""
    if extracted is None:
        kept = [not block.is_link or bool(block.depth) or _is_heading(block) for block in blocks]
    else:
        kept = _extracted(blocks, squash(extracted))
        _add_opening(blocks, kept, title)
        _fill_gaps(blocks, kept)
        _add_panels(blocks, kept)
        _complete_tables(blocks, kept)
        if replies and (_is_short(blocks, kept) or _is_thread(blocks, kept)):
            _add_replies(blocks, kept)
    _drop_link_lists(blocks, kept)
    _drop_notices(blocks, kept)
    _add_labels(blocks, kept)
    return _trimmed([block for block, keep in zip(blocks, kept, strict=True) if keep], title)


def _extracted(blocks: list[HtmlBlock], extracted: str) -> list[bool]:
    known = {extracted[at : at + _SHINGLE] for at in range(len(extracted) - _SHINGLE + 1)}
    texts = [squash(block.text) for block in blocks]
    kept = [_share_known(text, known) >= 0.6 for text in texts]
    # A short text could be anywhere, so it counts only if it was extracted next to its neighbour.
    for order, step in ((range(1, len(blocks)), -1), (range(len(blocks) - 2, -1, -1), 1)):
        for at in order:
            if len(texts[at]) < _SHINGLE and not kept[at] and kept[at + step]:
                around = "".join(texts[max(0, at - 6) : at + 1] if step < 0 else texts[at : at + 7])
                kept[at] = bool(texts[at]) and (around[-_SHINGLE:] if step < 0 else around[:_SHINGLE]) in known
    if not any(kept):  # lines that are all short, such as a poem's
        return [bool(text) and text in extracted for text in texts]
    return kept


def _share_known(text: str, known: set[str]) -> float:
    shingles = [text[at : at + _SHINGLE] for at in range(0, len(text) - _SHINGLE + 1, _SHINGLE // 2)]
    return sum(shingle in known for shingle in shingles) / len(shingles) if shingles else 0


def _is_heading(block: HtmlBlock) -> bool:
    """One that is marked up as such, not just bold."""
    return block.kind == "heading" and block.level < 6


def _is_sentence(block: HtmlBlock) -> bool:
    return block.text.endswith((".", "。", ":", "：")) and not block.is_link


def _is_short(blocks: list[HtmlBlock], kept: list[bool]) -> bool:
    return sum(columns(block.text) for block, keep in zip(blocks, kept, strict=True) if keep) < _SHORT_PAGE


def _headline(blocks: list[HtmlBlock], title: str) -> int | None:
    found = [at for at, block in enumerate(blocks) if block.kind == "heading" and block.text == title]
    return min(found, key=lambda at: blocks[at].level, default=None)


def _add_opening(blocks: list[HtmlBlock], kept: list[bool], title: str) -> None:
    """On a short page the extractor may take the footer and miss the sentences under the headline."""
    if (headline := _headline(blocks, title)) is not None and _is_short(blocks, kept):
        for at in range(headline + 1, len(blocks)):
            block = blocks[at]
            if _is_heading(block) or all(b.is_link for b in blocks[at : at + 3]):
                break
            kept[at] |= _is_sentence(block) and columns(block.text) > 12


def _container(block: HtmlBlock) -> HtmlElement:
    """The nearest element around it that is more than a paragraph, list, definition or table."""
    element = block.element
    while (element.tag in _FLOW or (block.kind == "heading" and element is block.element)) and (
        parent := element.getparent()
    ) is not None:
        element = parent
    return element


def _fill_gaps(blocks: list[HtmlBlock], kept: list[bool]) -> None:
    """Extractors drop prose that is rich in links or markup. It stays if kept prose shares its container."""
    containers = [_container(block) for block in blocks]
    prose = {
        container
        for block, container, keep in zip(blocks, containers, kept, strict=True)
        if keep and block.kind != "heading" and columns(block.text[:80]) > 60
    }
    inside = [at for at, keep in enumerate(kept) if keep]
    for at in range(inside[0], len(blocks)) if inside else ():
        block = blocks[at]
        if kept[at] or block.kind == "heading" or ASIDE.search(block.element.get("class", "")):
            continue
        structured = block.kind in ("code", "header", "row", "term") or block.depth
        if at < inside[-1] and structured and not block.is_link:
            kept[at] = any(element in prose for element in block.element.iterancestors())
        elif containers[at] in prose:
            kept[at] = _is_sentence(block) or (at < inside[-1] and not block.is_link)


def _add_panels(blocks: list[HtmlBlock], kept: list[bool]) -> None:
    """Extractors take a short panel for a widget. It stays if it stands near something that is kept."""
    near = {above for block in compress(blocks, kept) for above in islice(block.element.iterancestors(), _NEAR)}
    for at, block in enumerate(blocks):
        if not kept[at] and not block.is_link:
            panel = next((e for e in (block.element, *block.element.iterancestors()) if PANEL in e.attrib), None)
            around = [] if panel is None else islice(panel.iterancestors(), _NEAR)
            kept[at] = any(above in near and above.tag not in ("body", "html") for above in around)


def _complete_tables(blocks: list[HtmlBlock], kept: list[bool]) -> None:
    """A table stays whole. The extractor knows nothing of the cells that a row shares with those above it."""
    tables = {block.element for block in compress(blocks, kept) if block.kind in ("header", "row")}
    for at, block in enumerate(blocks):
        kept[at] |= block.element in tables


def _is_thread(blocks: list[HtmlBlock], kept: list[bool]) -> bool:
    """Whether the markup calls the opening text a question or a forum's post."""
    opening = next(filter(_is_sentence, compress(blocks, kept)), None)
    names = [] if opening is None else opening.element.xpath("ancestor::*/@class | ancestor::*/@itemtype")
    return any(map(_THREAD.search, names))


def _add_replies(blocks: list[HtmlBlock], kept: list[bool]) -> None:
    """Below a short post or a question the replies are the content. Below an article they are not."""
    for at, block in enumerate(blocks):
        if not (kept[at] or block.is_link or block.rank) and columns(block.text) > 8 and not is_wall(block.text):
            around = [block.element, *block.element.iterancestors()][:-2][:5]
            kept[at] = any(_REPLY.search(f"{e.get('class')} {e.get('id')}") for e in around)


def _drop_link_lists(blocks: list[HtmlBlock], kept: list[bool]) -> None:
    """Three links in a row are navigation, unless a sentence introduces them."""
    for linked, group in groupby(range(len(blocks)), lambda at: blocks[at].is_link and not _is_heading(blocks[at])):
        run = list(group)
        before = blocks[run[0] - 1].text if run[0] and kept[run[0] - 1] else ""
        if linked and len(run) > 2:
            introduced = bool(_INTRODUCES.search(before[-200:])) and columns(before) > 30
            kept[run[0] : run[-1] + 1] = [introduced] * len(run)


def _drop_notices(blocks: list[HtmlBlock], kept: list[bool]) -> None:
    """Credits, and the links under a title such as "Related articles"."""
    within = False
    for at, block in enumerate(blocks):
        if len(block.text) < 30 and _FURTHER_READING.fullmatch(block.text):
            within = True
        elif within and not (block.links or block.kind == "item"):
            within = False
        kept[at] = kept[at] and not within and not (len(block.text) < 60 and _CREDIT.search(block.text))


def _add_labels(blocks: list[HtmlBlock], kept: list[bool]) -> None:
    """Keep the headings and terms that kept text stands under."""
    unlabelled = _NO_LABEL  # the rank of the kept text below that no label has claimed yet
    for at in reversed(range(len(blocks))):
        block = blocks[at]
        if block.rank and (kept[at] or (block.rank < unlabelled < _NO_LABEL and not _is_entry(blocks, at))):
            kept[at], unlabelled = True, block.rank
        elif kept[at]:
            unlabelled = (7, block.depth)
        elif at and blocks[at - 1].rank and block.is_link and blocks[at - 1].level != 1:
            unlabelled = _NO_LABEL  # the label above belongs to these links


def _is_entry(blocks: list[HtmlBlock], at: int) -> bool:
    return blocks[at].kind == "term" and blocks[at].is_link and blocks[at + 1].is_link


def _trimmed(content: list[HtmlBlock], title: str) -> list[HtmlBlock]:
    """Without the scraps above the headline and at the end, and without repeats of the headline."""
    titles = [at for at, block in enumerate(content) if block.text == title]
    if (headline := _headline(content, title)) is not None:
        above, below = (sum(len(block.text) for block in part) for part in (content[:headline], content[headline:]))
        first = headline if _is_heading(content[headline]) and above < min(300, below / 2) else 0
        repeats = {at for at in titles if at != headline and not content[at].depth and content[at].kind != "code"}
        content = [block for at, block in enumerate(content) if at >= first and at not in repeats]
    prose = {_container(block) for block in content if columns(block.text[:80]) > 60 and not block.is_link}

    def is_scrap(block: HtmlBlock) -> bool:
        if block.kind != "text" or block.depth:
            return _is_heading(block)
        stray = (
            bool(prose)
            and block.element.tag not in _FLOW
            and _container(block) not in prose
            and not _is_sentence(block)
        )
        return block.is_link or (stray and not any(map(str.isdigit, block.text)))

    return list(dropwhile(is_scrap, reversed(content)))[::-1] or content
