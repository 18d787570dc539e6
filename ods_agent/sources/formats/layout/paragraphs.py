"""Pages of lines as headings, tables and paragraphs, with no sentence cut by the end of a page."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_low
from typing import Literal

from ods_agent.core.text import columns
from ods_agent.language.sentences import ends_sentence, sentence_spans
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.layout.furniture import without_contents, without_running_heads
from ods_agent.sources.formats.layout.hyphens import Joiner
from ods_agent.sources.formats.layout.lines import Line, in_reading_order, rows_of

_ITEM = re.compile(r"[•●▪–*-] |(\d{1,3}|[a-h])[.)] |\d{1,3}(\.\d{1,3})+\.? [A-Z]")
_AMOUNT = re.compile(r"(?!(19|20)\d\d$)[\W\d]+")  # a year may well head a column
_LONGEST_TITLE = 120
_NARROWEST = 24  # characters in a full line of a column


@dataclass
class _Block:
    kind: Literal["text", "heading", "table"]
    rows: list[Line]
    is_open: bool = False  # its last line is full
    text: str = ""


def blocks_of_pages(pages: list[list[Line]]) -> list[list[str]]:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[round(line.size, 1)] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=1)
    pages = without_contents([rows_of(in_reading_order(page)) for page in without_running_heads(pages, body_size)])
    joiner = Joiner(row.text for page in pages for row in page)
    grouped = [_blocks(page, body_size) for page in pages]
    for blocks in grouped:
        for block in blocks:
            block.text = joiner.join([row.text for row in block.rows])
    for blocks, following in pairwise(grouped):
        _finish_sentence(blocks, following, joiner)
    return [[text for block in blocks for text in _written(block, body_size)] for blocks in grouped]


def _blocks(rows: list[Line], body_size: float) -> list[_Block]:
    if not rows:
        return []
    full = _full_rows(rows)
    pitch = median_low([(b.y - a.y) / b.size for a, b in pairwise(rows) if b.y - a.y > b.size] or [1.2])
    blocks: list[_Block] = []
    for width, group in groupby(rows, lambda row: len(row.cells)):
        run = list(group)
        if width > 2 and len(run) > 2:
            blocks.append(_Block("table", run))
            continue
        for row in run:
            last = blocks[-1] if blocks else None
            if (
                last
                and last.kind != "table"
                and _runs_on(last, row)
                and row.y - last.rows[-1].y < 1.35 * pitch * row.size
            ):
                last.rows.append(row)
            else:
                blocks.append(_Block("heading" if row.size > 1.15 * body_size else "text", [row]))
            blocks[-1].is_open = id(row) in full
    for block in blocks:
        text = " ".join(row.text for row in block.rows)
        if block.kind == "heading" and (len(text) > _LONGEST_TITLE or text.endswith((".", "。"))):
            block.kind = "text"
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        # A heading with nothing of its own under it would never be quoted.
        if block.kind == "heading" and (not following or following.rows[0].size > 0.95 * block.rows[0].size):
            block.kind = "text"
    return blocks


def _full_rows(rows: list[Line]) -> set[int]:
    """Those that reach the margin of the page, or of a narrower column with their neighbours."""
    widths = [columns(row.text) for row in rows]
    usual = max(30, 0.8 * sorted(widths)[len(rows) * 3 // 4])
    full = {id(row) for row, width in zip(rows, widths, strict=True) if width >= usual}
    for at in range(len(rows) - 3):
        run = rows[at : at + 4]
        ragged = max(row.right for row in run) - min(row.right for row in run)
        is_prose = min(widths[at : at + 4]) >= _NARROWEST and not all(row.text[:1].isupper() for row in run)
        if is_prose and ragged < 0.2 * (run[0].right - run[0].left):
            full.update(map(id, run))
    return full


def _runs_on(block: _Block, row: Line) -> bool:
    before = block.rows[-1]
    if before.stands_alone or row.stands_alone or _ITEM.match(row.text):
        return False
    if abs(row.size - before.size) > 0.12 * row.size or len(before.cells) > 1 < len(row.cells):
        return False
    if block.kind == "heading" or block.is_open:
        return True
    return row.text[:1].islower() and not ends_sentence(before.text) and not before.text.endswith(":")


def _finish_sentence(blocks: list[_Block], following: list[_Block], joiner: Joiner) -> None:
    """A sentence stands on the page where it begins. Footnotes, in smaller type, may lie between its halves."""
    if not following or (rest := following[0]).kind != "text":
        return
    last = next((block for block in reversed(blocks) if block.rows[-1].size > 0.95 * rest.rows[0].size), None)
    if last and last.kind == "text" and last.text and not ends_sentence(last.text) and _runs_on(last, rest.rows[0]):
        end = next(sentence_spans(rest.text), (0, 0))[1]
        last.text, rest.text = joiner.join([last.text, rest.text[:end]]), rest.text[end:]


def _written(block: _Block, body_size: float) -> list[str]:
    if block.kind == "table":
        rows = [row.cells for row in block.rows]
        return writing.table(rows, has_header=not any(map(_AMOUNT.fullmatch, rows[0])))
    if block.kind == "heading":
        return [writing.heading(block.text, 6 - int(4 * (block.rows[0].size / body_size - 1)))]
    return [writing.paragraph(block.text)]
