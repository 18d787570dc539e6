"""Cutting a page into passages that know where they stand.

Every reader turns its format into the same *outline*: Markdown's blocks without its inline markup.

    # Heading
    A paragraph, or a - list item.
    a term
      whatever is indented under it
    | column | column |
    ``` code ```
    <!-- page 7 -->      where the following text stands in the original
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, zip_longest
from typing import Literal

from ods_agent.evidence.sentences import sentence_spans, sentences
from ods_agent.evidence.words import STOP_WORDS
from ods_agent.records import Passage
from ods_agent.text import columns, one_line

PLACE_MARK = re.compile(r"<!-- ((?:page|line|paragraph) \d+) -->")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}(?=\w*$)")
_RULE = re.compile(r"[-=~^*_|:+ ]{3,}")
_ENDS_SENTENCE = re.compile(r"[.!?。！？;；][\"'”’)）\]]*(\[\d+\])*$")
_TABLE_TITLE = re.compile(r"(Table|表)\s?[A-Z]?[\d.]*\d")
_TITLE_CASE = re.compile(r"[A-Z][\w-]*(?: (?:[A-Z][\w-]*|of|in|an?|the|and|or|for|to)){2,11}")
_SEMICOLON = re.compile(r"(?:;(?=\s+(?!wh|but|however))|；)(?![^(（]{0,200}[)）])")  # not in a contrast or brackets
_LONGEST_LABEL = 160
_LONG_SENTENCE = 360
_WRAPPED_WIDTH = 50  # a shorter line was probably ended on purpose
_CODE_LINES = 8


@dataclass
class _Block:
    kind: Literal["text", "heading", "row", "header", "code"]
    depth: int  # a heading's level, or else the indentation
    lines: list[str]
    first_line: int
    place: str
    listed: bool = False


@dataclass
class _Position:
    """The headings, terms and table header that apply at one point of the outline."""

    headings: list[tuple[int, str]] = field(default_factory=list)
    terms: list[tuple[int, str]] = field(default_factory=list)
    caption: str = ""
    header: list[str] = field(default_factory=list)

    def labels(self, block: _Block) -> tuple[str, ...]:
        introduced = self.caption and (block.kind != "text" or block.listed)
        return (*(text for _, text in self.headings + self.terms), *([self.caption] if introduced else []))


def passages_of(outline: str, source: int = 1, *, lines: bool = False) -> list[Passage]:
    """With `lines`, a passage that has no other place is given its line in the outline."""
    found: list[Passage] = []
    at = _Position()
    blocks = list(_blocks(outline))
    for number, (block, following) in enumerate(zip_longest(blocks, blocks[1:])):
        text = one_line("\n".join(block.lines))
        if block.kind == "heading" and _TABLE_TITLE.match(text):  # it heads its table, not the text after it
            at.caption = text[:_LONGEST_LABEL]
            continue
        if block.kind == "heading" or _heads(blocks[number - 1], block, following):
            level = block.depth if block.kind == "heading" else 7
            at = _Position([*(h for h in at.headings if h[0] < level), (level, text[:_LONGEST_LABEL])])
            continue
        at.terms = [term for term in at.terms if term[0] < block.depth]
        at.header = _cells(text) if block.kind == "header" else at.header if block.kind == "row" else []
        labels = at.labels(block)
        for piece, kind, cells, line in _pieces(block, at.header):
            place = block.place or f"line {block.first_line + line}" * lines
            found.append(Passage(piece, source, kind, labels, cells, place, number, len(found)))
        if block.kind == "text":
            label = _lead_in(text)
            if label and following and following.kind != "heading" and following.depth > block.depth:
                at.terms.append((block.depth, label))
                label = ""
            at.caption = at.caption if block.listed else label
    return found


def _lead_in(text: str) -> str:
    """The part of a paragraph that could introduce what follows: a bare phrase, or a last sentence with a colon."""
    if _ENDS_SENTENCE.search(text[-12:]):
        return ""
    *before, last = sentences(text) or [""]
    label = last if text.endswith((":", "：")) else "" if before and last.startswith("(") else text
    return label if len(label) <= _LONGEST_LABEL else ""


def _heads(before: _Block, block: _Block, following: _Block | None) -> bool:
    """Whether it is a heading in all but markup: a title on a line of its own, above a paragraph."""
    if not following or following.kind != "text" or following.listed or following.depth != block.depth:
        return False
    alone = block.kind == "text" and len(block.lines) == 1 and not (before.listed and before.depth == block.depth)
    return alone and bool(
        _TITLE_CASE.fullmatch(block.lines[0])
        and _ENDS_SENTENCE.search(following.lines[-1][-12:] + "." * following.lines[-1].endswith(":"))
    )


def _pieces(
    block: _Block, header: list[str]
) -> Iterator[tuple[str, Literal["sentence", "fragment", "row", "code"], str, int]]:
    """A block's passages: text, kind, a row's cells as written, and the line within the block."""
    if block.kind == "code":
        for line in range(0, len(block.lines), _CODE_LINES):
            if code := one_line("\n".join(block.lines[line : line + _CODE_LINES]))[:500]:
                yield code, "code", "", line + 1
    elif block.kind == "row":
        cells = _cells(block.lines[0])
        named = [f"{name}: {cell}" if name else cell for name, cell in zip_longest(header, cells) if cell]
        row = "; ".join(named) if header else " | ".join(named)
        for start, end in sentence_spans(row) if columns(row) > 400 else [(0, len(row))] * bool(row):
            whole = end - start == len(row)
            lead = f"{named[0][:_LONGEST_LABEL]} … " if start > len(named[0]) else ""
            yield lead + row[start:end].strip(), "row", " | ".join(filter(None, cells)) if whole else row[start:end], 0
    elif block.kind == "text":
        text = "\n".join(block.lines)
        line_ends = list(accumulate(len(line) + 1 for line in block.lines))
        for start, end in _quotable_spans(text):
            if sentence := one_line(text[start:end]):
                complete = _ENDS_SENTENCE.search(sentence[-12:]) or (columns(sentence) > 100 and _is_prose(sentence))
                yield sentence, "sentence" if complete else "fragment", "", bisect_right(line_ends, start + 1)


def _quotable_spans(text: str) -> Iterator[tuple[int, int]]:
    """Sentences. One that would fill a lead by itself is cut at its semicolons."""
    for start, end in sentence_spans(text):
        cuts = [pause.end() for pause in _SEMICOLON.finditer(text, start, end)]
        yield from pairwise([start, *(cuts if cuts and columns(text[start:end]) > _LONG_SENTENCE else []), end])


def _is_prose(text: str) -> bool:
    """As against a run of words, such as an index or a word list."""
    pieces = text.lower().split()
    return not text.isascii() or 12 * sum(piece in STOP_WORDS for piece in pieces) >= len(pieces)


def _cells(row: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]


def _blocks(outline: str) -> Iterator[_Block]:
    block: _Block | None = None
    place = fence = ""
    for number, raw in enumerate(outline.expandtabs(4).split("\n"), 1):
        line = raw.strip()
        depth = len(raw) - len(raw.lstrip())
        if block and fence:
            fence = "" if line.startswith(fence) else fence
            block.lines += [line] * bool(fence)
            continue
        if block and _RULE.fullmatch(line):
            if block.kind == "row":
                block.kind = "header"
            elif block.kind == "text" and len(block.lines) == 1:  # an underlined title
                block.kind, block.depth = "heading", 1 if line[0] == "=" else 2
        started = _start(line, depth, number, place)
        if block and started and _continues(block, started):
            block.lines.append(line)
            continue
        if block:
            yield block
        block = started
        if mark := PLACE_MARK.fullmatch(line):
            place = mark[1]
        elif opening := _FENCE.match(line):
            fence = opening[0]
    if block:
        yield block


def _start(line: str, depth: int, number: int, place: str) -> _Block | None:
    if _FENCE.match(line):
        return _Block("code", depth, [], number, place)
    if not line or _RULE.fullmatch(line) or PLACE_MARK.fullmatch(line):
        return None
    if heading := _HEADING.match(line):
        return _Block("heading", len(heading[1]), [re.sub(r" #+$", "", heading[2])], number, place)
    if line.startswith("|") and line.count("|") > 1:
        return _Block("row", depth, [line], number, place)
    item = _ITEM.match(line)
    return _Block("text", depth, [line[item.end() :] if item else line], number, place, listed=bool(item))


def _continues(block: _Block, line: _Block) -> bool:
    """Whether `line` is the rest of a wrapped paragraph."""
    if block.kind != "text" or line.kind != "text" or line.listed:
        return False
    wrapped = columns(block.lines[-1]) >= _WRAPPED_WIDTH
    if line.depth < block.depth:  # only a paragraph whose first line is indented
        return wrapped and not _ENDS_SENTENCE.search(block.lines[-1][-12:])
    return wrapped or (line.lines[0][0].islower() and (line.depth == block.depth or block.listed))
