"""Excerpts copied whole into a report: under their headings, with their lists, tables and code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ods_agent.citations.inline_markdown import escape
from ods_agent.citations.quotations import quotation
from ods_agent.core.claims import Citation
from ods_agent.core.records import Excerpt, PageBlock, Source
from ods_agent.core.report import Block, Sentence
from ods_agent.core.text import one_line, shorten
from ods_agent.evidence.indexed_page import heading_path
from ods_agent.evidence.outline import WARNING, cells_of
from ods_agent.evidence.passages import as_shown, passages_of
from ods_agent.evidence.places import say_place
from ods_agent.report.quoter import tidy


def sections(excerpts: Sequence[Excerpt], sources: Sequence[Source], language: str) -> list[Block]:
    """In the order given, but that excerpts under one heading stand together and in their own order."""
    titles = {source.id: source.title for source in sources}
    groups: dict[tuple[int, tuple[str, ...]], list[Excerpt]] = {}
    for excerpt in excerpts:
        groups.setdefault((excerpt.source, excerpt.labels), []).append(excerpt)
    body: list[Block] = []
    for (source, labels), group in groups.items():
        group.sort(key=lambda excerpt: excerpt.position)
        heading = " › ".join(map(tidy, [titles[source], *heading_path(labels, titles[source])[-2:]]))
        if group[0].place:
            heading += f" ({say_place(language, group[0].place)})"
        body.append(Block(kind="heading", text=shorten(heading, 200)))
        # The pieces of a long list or table each repeat its lead-in and header.
        repeats = {block for excerpt in group for block in excerpt.blocks[:2]}
        blocks = [block for excerpt in group for block in excerpt.blocks]
        body += _copied([b for at, b in enumerate(blocks) if b not in repeats or b not in blocks[:at]], source)
    return body


def _copied(blocks: Sequence[PageBlock], source: int) -> Iterator[Block]:
    sentences: dict[int, list[Sentence]] = {}
    for passage in passages_of([Excerpt(tuple(blocks), source)]):
        sentences.setdefault(passage.block, []).append(quotation(passage).model_copy(update={"passages": []}))
    for at, own in sentences.items():  # a copied paragraph has one mark, which stands for all of it
        own[-1].passages = [_citation(blocks[at], source)]
    items: list[int] = []  # the indentation of each open list item
    for at, block in enumerate(blocks):
        items = [depth for depth in items if depth < block.depth]
        after = blocks[at + 1] if at + 1 < len(blocks) else None
        if block.kind == "header":
            yield Block(kind="header", cells=list(map(escape, cells_of(block.text))), depth=len(items))
        elif block.kind == "row":
            if not at or blocks[at - 1].kind not in ("header", "row"):
                yield Block(kind="header", cells=[""] * _width(blocks[at:]), depth=len(items))
            row = _whole(" | ".join(filter(None, cells_of(block.text))), block, source)
            row.cells = list(map(escape, cells_of(block.text)))
            yield Block(kind="row", sentences=[row], depth=len(items), copied=True)
        elif block.kind == "code":
            code = [_whole(block.text, block, source)]
            yield Block(kind="code", sentences=code, language=block.language, depth=len(items), copied=True)
        elif after and _is_label(block, after):
            label = Sentence(
                text=one_line(block.text), markup=f"**{escape(block.text)}**", verdict="quoted", is_claim=False
            )
            yield Block(kind="paragraph", sentences=[label], depth=len(items), copied=True)
        elif at in sentences:
            text = Block(kind="paragraph", sentences=sentences[at], depth=len(items), copied=True)
            if block.marker:
                text.kind, text.marker = "item", block.marker
                items.append(block.depth)
            yield text


def _whole(text: str, block: PageBlock, source: int) -> Sentence:
    place, passages = block.place or None, [_citation(block, source)]
    return Sentence(text=text, sources=[source], verdict="quoted", quote=text, place=place, passages=passages)


def _citation(block: PageBlock, source: int) -> Citation:
    text = as_shown([replace(block, marker="")])
    return Citation(source=source, text=text, quote=text, headings=list(block.labels), place=block.place)


def _width(rows: Sequence[PageBlock]) -> int:
    return max(len(cells_of(row.text)) for row in rows if row.kind == "row")


def _is_label(block: PageBlock, after: PageBlock) -> bool:
    """A term above its definition, or the word above a warning."""
    if block.marker or block.text.endswith((":", "：")):
        return False
    return after.labels[len(block.labels) :] == (one_line(block.text),) or bool(WARNING.fullmatch(block.text))
