"""Pages of lines as headings, tables and paragraphs, with no sentence cut by the end of a page."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import Literal

from ods_agent.core.text import columns
from ods_agent.evidence.outline import blank_header
from ods_agent.language.sentences import ends_sentence, sentence_spans
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.layout.furniture import without_contents, without_running_heads
from ods_agent.sources.formats.layout.grid import overlap
from ods_agent.sources.formats.layout.hyphens import Joiner
from ods_agent.sources.formats.layout.lines import Line, in_reading_order, rows_of
from ods_agent.sources.formats.layout.tables import with_tables

_ITEM = re.compile(r"[•●▪–*-] |(\d{1,3}|[a-h])[.)] |\d{1,3}(\.\d{1,3})+\.? [A-Z]")
_LONGEST_TITLE = 120
_PUNCTUATION = re.compile(r"[,.](?!\S)|[，。]")
_NARROWEST = 18  # characters in a full line of a column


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
    grouped = [_blocks(with_tables(page), body_size) for page in pages]
    for blocks in grouped:
        for block in blocks:
            block.text = joiner.join([row.text for row in block.rows])
    for blocks, following in pairwise(grouped):
        _finish_sentence(blocks, following, joiner)
        _repeat_names(blocks, following)
    return [list(_page_written(blocks, body_size, joiner)) for blocks in grouped]


def _blocks(rows: list[Line], body_size: float) -> list[_Block]:
    if not rows:
        return []
    usual = max(30, 0.8 * sorted(columns(row.text) for row in rows)[len(rows) * 3 // 4])
    pitch = median_low([(b.y - a.y) / b.size for a, b in pairwise(rows) if b.y - a.y > b.size] or [1.2])
    full = {id(row) for row in rows if columns(row.text) >= usual} | _wrapped_rows(rows, pitch)
    blocks: list[_Block] = []
    for row in rows:
        if row.grid:
            blocks.append(_Block("table", [row]))
        elif blocks and not _is_apart(blocks[-1].rows[-1], row, pitch) and _runs_on(blocks[-1], row):
            blocks[-1].rows.append(row)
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


def _is_apart(above: Line, row: Line, pitch: float) -> bool:
    return row.y - above.y > 1.35 * pitch * row.size


def _wrapped_rows(rows: list[Line], pitch: float) -> set[int]:
    """The rows of prose that had no room for the next word, however narrow their column is."""
    runs = [[rows[0]]]
    for above, row in pairwise(rows):
        if row.y < above.y or _is_apart(above, row, pitch):
            runs.append([])
        runs[-1].append(row)
    wrapped = set()
    for run in runs:
        widest = max(run, key=lambda row: row.right)
        is_prose = any(_PUNCTUATION.search(row.text) for row in run) or any(row.text[:1].islower() for row in run)
        if columns(widest.text) < _NARROWEST or not is_prose or all(row.text[:1].isupper() for row in run):
            continue
        for row, following in pairwise([*run, run[-1]]):
            word = following.text.partition(" ")[0][: 20 if following.text[:1].isascii() else 2]
            if row.right + 0.6 * row.size * (columns(word) + 1) > widest.right:
                wrapped.add(id(row))
    return wrapped


def _runs_on(block: _Block, row: Line) -> bool:
    before = block.rows[-1]
    if block.kind == "table" or before.stands_alone or row.stands_alone:
        return False
    if _ITEM.match(row.text) or abs(row.size - before.size) > 0.12 * row.size:
        return False
    in_cells = len(before.cells) > 1 and len(row.cells) > 1
    goes_on = row.text[:1].islower() and not ends_sentence(before.text) and not before.text.endswith(":")
    if in_cells:  # a table's rows, unless they are justified lines with wide spaces
        return block.is_open and before.cells[-1].islower() and (goes_on or " " not in before.cells[-1])
    return block.kind == "heading" or block.is_open or goes_on


def _finish_sentence(blocks: list[_Block], following: list[_Block], joiner: Joiner) -> None:
    """A sentence stands on the page where it begins. Footnotes, in smaller type, may lie between its halves."""
    if not following or (rest := following[0]).kind != "text":
        return
    last = next((block for block in reversed(blocks) if block.rows[-1].size > 0.95 * rest.rows[0].size), None)
    if last and last.kind == "text" and last.text and not ends_sentence(last.text) and _runs_on(last, rest.rows[0]):
        end = next(sentence_spans(rest.text), (0, 0))[1]
        last.text, rest.text = joiner.join([last.text, rest.text[:end]]), rest.text[end:]


def _repeat_names(blocks: list[_Block], following: list[_Block]) -> None:
    """For a table that goes on overleaf without them."""
    start, rest = blocks and blocks[-1].rows[0].grid, following and following[0].rows[0].grid
    if start and rest and start.names and not rest.names:
        under = [[at for at, above in enumerate(start.columns) if overlap(above, column)] for column in rest.columns]
        if all(len(found) == 1 for found in under):
            rest.names = [start.names[at] for (at,) in under]


def _page_written(blocks: list[_Block], body_size: float, joiner: Joiner) -> Iterator[str]:
    for before, block in zip([None, *blocks], blocks, strict=False):
        if (grid := block.rows[0].grid) and not grid.names and before and before.kind == "table":
            yield blank_header(len(grid.columns))
        yield from _written(block, body_size, joiner)


def _written(block: _Block, body_size: float, joiner: Joiner) -> list[str]:
    if grid := block.rows[0].grid:
        rows = [[joiner.join(cell) for cell in row] for row in (grid.names, *grid.rows) if row]
        return writing.table(rows, has_header=bool(grid.names))
    if block.kind == "heading":
        return [writing.heading(block.text, 6 - int(4 * (block.rows[0].size / body_size - 1)))]
    return [writing.paragraph(block.text)]
