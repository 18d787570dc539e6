"""Cutting blocks into the sentences, rows and lines that are quoted and checked."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest
from typing import Literal

from ods_agent.core.records import Excerpt, PageBlock, Passage
from ods_agent.core.text import columns, one_line
from ods_agent.evidence.outline import cells_of, lead_in
from ods_agent.evidence.places import lines_below
from ods_agent.language.sentences import LONGEST_SENTENCE, ends_sentence, sentence_spans
from ods_agent.language.words import STOP_WORDS

_SEMICOLON = re.compile(r"(?:;(?=\s+(?!wh|but|however))|；)(?![^(（]{0,200}[)）])")  # not in a contrast or brackets
SPACING = 10_000  # more than an excerpt has passages
_LONG_SENTENCE, _LONG_ROW, _LONGEST_KEY = 360, 400, 160

# A passage's text, its kind, a row's cells as written, and its line within the block.
_Piece = tuple[str, Literal["sentence", "fragment", "row", "code"], str, int]


def passages_of(excerpts: Iterable[Excerpt]) -> list[Passage]:
    """Numbered so that those of one page sort in its order."""
    return [passage for excerpt in excerpts for passage in _passages_in(excerpt)]


def is_in(passage: Passage, excerpt: Excerpt) -> bool:
    return (passage.source, passage.position // SPACING) == (excerpt.source, excerpt.position)


def as_shown(blocks: Iterable[PageBlock]) -> str:
    """Plain text with a line for each paragraph, item and row."""
    lines = (block.text if block.kind == "code" else one_line(f"{block.marker} {block.text}") for block in blocks)
    return "\n".join(lines)


def _passages_in(excerpt: Excerpt) -> list[Passage]:
    found: list[Passage] = []
    header: list[str] = []
    before = PageBlock("text", "")  # the last paragraph, which may introduce a list, a table or code
    within, offset = as_shown(excerpt.blocks), excerpt.position * SPACING
    for number, block in enumerate(excerpt.blocks, offset):
        if block.kind != "row":
            header = cells_of(block.text) if block.kind == "header" else []
        if block.kind == "text" and not block.marker:
            before = block
        caption = lead_in(before.text) if before is not block and before.labels == block.labels else ""
        labels = (*block.labels, caption) if caption else block.labels
        for text, kind, cells, line in _pieces(block, header):
            place, position = lines_below(block.place, line), offset + len(found)
            found.append(Passage(text, excerpt.source, kind, labels, cells, place, within, number, position))
    return found


def _pieces(block: PageBlock, header: list[str]) -> Iterator[_Piece]:
    if block.kind == "code":
        for line, code in enumerate(block.text.split("\n")):
            if code.strip():
                yield one_line(code)[:LONGEST_SENTENCE], "code", "", line
    elif block.kind == "row":
        yield from _row_pieces(cells_of(block.text), header)
    elif block.kind == "text":
        line = 0
        for start, end in _quotable_spans(block.text):
            written = block.text[start:end]
            if sentence := one_line(written):
                complete = ends_sentence(sentence) or (columns(sentence) > 100 and _is_prose(sentence))
                yield sentence, "sentence" if complete else "fragment", "", line + written.startswith("\n")
            line += written.count("\n")


def _row_pieces(cells: list[str], header: list[str]) -> Iterator[_Piece]:
    """A row with its column names. A long one is cut into sentences, each led by the row's first cell."""
    named = [f"{name}: {cell}" if name else cell for name, cell in zip_longest(header, cells) if cell]
    row = "; ".join(named) if header else " | ".join(named)
    if columns(row) > _LONG_ROW:
        for start, end in sentence_spans(row):
            key = f"{named[0][:_LONGEST_KEY]} … " if start > len(named[0]) else ""
            yield key + row[start:end].strip(), "row", row[start:end], 0
    elif row:
        yield row, "row", " | ".join(filter(None, cells)), 0


def _quotable_spans(text: str) -> Iterator[tuple[int, int]]:
    """Sentences. One that would fill a lead by itself is cut at its semicolons."""
    for start, end in sentence_spans(text):
        cuts = [pause.end() for pause in _SEMICOLON.finditer(text, start, end)]
        yield from pairwise([start, *(cuts if cuts and columns(text[start:end]) > _LONG_SENTENCE else []), end])


def _is_prose(text: str) -> bool:
    """As against a run of words, such as an index or a word list."""
    pieces = text.lower().split()
    return not text.isascii() or 12 * sum(piece in STOP_WORDS for piece in pieces) >= len(pieces)
