"""HTML. trafilatura says which text is the content; the markup says where that text stands.

trafilatura's own output loses many headings and terms, and a sentence in a manual means little without them.
"""

import re
from datetime import date

import trafilatura
from trafilatura.metadata import extract_metadata

from ods_agent.errors import ErrorKind, OdsError
from ods_agent.evidence.walls import is_wall
from ods_agent.records import Page
from ods_agent.sources.readers.markup import Block, blocks_of, to_outline
from ods_agent.text import is_web_address

_LONGEST_WALL = 600
_SHINGLE = 12
_NOT_WORD = re.compile(r"[\W_]+")


def read_html(url: str, text: str) -> Page:
    # trafilatura takes a fragment for no HTML at all
    tree = trafilatura.load_html(text if "<html" in text[:4096].lower() else f"<html><body>{text}</body></html>")
    if tree is None:
        return Page(url=url, title="", text="")
    local = not is_web_address(url)
    about = extract_metadata(tree, None if local else url, extensive=False)
    blocks = blocks_of(tree)
    extracted = trafilatura.bare_extraction(tree, include_comments=False)
    body = getattr(extracted, "body", None)
    content = _content(blocks, _squash("".join(body.itertext()))) if body is not None else []
    content = content or [block for block in blocks if not block.links > len(block.text) / 2]
    if not local and sum(len(block.text) for block in content) < _LONGEST_WALL:
        notices = [about.title, *(block.text for block in content), *(tree.xpath("//noscript//text()") * (not content))]
        if is_wall(" ".join(map(str, notices))):
            raise OdsError(ErrorKind.BLOCKED, "It shows a bot check, a login wall or a demand for JavaScript.")
    return Page(
        url=url,
        title=(about.title or "").rstrip("¶"),
        text=to_outline(content, "line" if local else None),
        published=date.fromisoformat(about.date) if about.date else None,
    )


def _squash(text: str) -> str:
    return _NOT_WORD.sub("", text)


def _content(blocks: list[Block], extracted: str) -> list[Block]:
    """The blocks whose text was extracted, with the headings and terms that they stand under."""
    known = {extracted[at : at + _SHINGLE] for at in range(len(extracted) - _SHINGLE + 1)}
    texts = [_squash(block.text) for block in blocks]
    kept = [_share_known(text, known) >= 0.6 for text in texts]
    # A short text could be anywhere, so it counts only if it was extracted next to its neighbour.
    for order, step in ((range(1, len(blocks)), -1), (range(len(blocks) - 2, -1, -1), 1)):
        for at in order:
            if len(texts[at]) < _SHINGLE and not kept[at] and kept[at + step]:
                around = "".join(texts[max(0, at - 6) : at + 1] if step < 0 else texts[at : at + 7])
                kept[at] = bool(texts[at]) and (around[-_SHINGLE:] if step < 0 else around[:_SHINGLE]) in known
    unlabelled = (99, 99)  # the rank of the kept text below that no label has claimed yet
    for at in reversed(range(len(blocks))):
        block = blocks[at]
        if block.rank and (kept[at] or block.rank < unlabelled < (99, 99)):
            kept[at], unlabelled = True, block.rank
        elif kept[at]:
            unlabelled = (7, block.depth)
        elif at and blocks[at - 1].rank and block.links > len(block.text) / 2:
            unlabelled = (99, 99)  # the label above belongs to these links
    return [block for block, keep in zip(blocks, kept, strict=True) if keep]


def _share_known(text: str, known: set[str]) -> float:
    shingles = [text[at : at + _SHINGLE] for at in range(0, len(text) - _SHINGLE + 1, _SHINGLE // 2)]
    return sum(shingle in known for shingle in shingles) / len(shingles) if shingles else 0
