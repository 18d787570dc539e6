"""Reading an outline into blocks that know which headings they stand under.

Every reader turns its format into the same *outline*: Markdown's blocks without its inline markup.

    # Heading
    A paragraph, a - list item or a 1. step.
    a term
      whatever is indented under it
    | column | column |
    ```language code ```
    <!-- page 7 -->      where the following text stands in the original; see `places`
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from ods_agent.core.records import PageBlock
from ods_agent.core.text import columns, one_line
from ods_agent.evidence.places import PLACE_MARK
from ods_agent.language import pattern
from ods_agent.language.sentences import ends_sentence, sentences

WARNING = pattern(r"(?i)\W{0,3}(<<warning>>)(\W{0,3}$|[:：!！\]])")
END_OF_TITLE = "######"  # a heading without words: the last title of that level holds no longer
HIDDEN_ROW, HIDDEN_COLUMN = "(hidden row)", "(hidden column)"  # a row's last cell, and a cell's last words
ASIDE = re.compile(rf"{WARNING.pattern}|(note|tip)$|(table|表)\s?[A-Z]?[\d.]*\d")  # it heads a box, not a section
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_ITEM = re.compile(r"(?:[-*+•]|(\d{1,3})[.)]) +")
_FENCE = re.compile(r"(`{3,}(?!.*`)|~{3,}(?=\w*$))([\w+#-]*)")
_RULE = re.compile(r"(?![| ]*$)[-=~^*_|:+ ]{3,}")
_TITLE_CASE = re.compile(r"[A-Z][\w-]*(?: (?:[A-Z][\w-]*|of|in|an?|the|and|or|for|to)){2,11}")
_LOG_LINE = re.compile(r".{0,45}\d\d:\d\d:\d\d|\[?(TRACE|DEBUG|INFO|WARN(ING)?|ERROR|FATAL)\b|Traceback \(")
_LONGEST_LABEL = 160
_WRAPPED_WIDTH = 50  # a shorter line was probably ended on purpose
_UNDER_ANY_HEADING = 7


@dataclass
class _Lines:
    """Lines that belong together, before their headings are known."""

    kind: Literal["text", "heading", "row", "header", "code"]
    depth: int  # a heading's level, or else the indentation
    lines: list[str]
    place: str
    marker: str = ""
    language: str = ""


def blocks_in(outline: str, *, lines: bool = False) -> Iterator[PageBlock]:
    """With `lines`, a block that has no other place is given its line in the outline."""
    headings: list[tuple[int, str]] = []
    terms: list[tuple[int, str]] = []
    labels: tuple[str, ...] = ()
    groups = list(grouped_lines(outline, lines))
    for at, (group, following) in enumerate(zip_longest(groups, groups[1:])):
        text = "\n".join(group.lines)
        if _opens_a_page(groups[at - 1], group):  # a title that was only guessed may not hold for what begins here
            headings = [above for above in headings if above[0] < _UNDER_ANY_HEADING]
        if group.kind == "heading" and not text:
            headings, terms = [above for above in headings if above[0] < group.depth], []
            continue
        if group.kind == "heading" and ASIDE.match(text):
            group.kind, group.depth = "text", following.depth if following and following.kind != "heading" else 0
        elif group.kind == "heading" or _is_title(groups[at - 1], group, following):
            level = group.depth if group.kind == "heading" else _UNDER_ANY_HEADING
            headings = [*(above for above in headings if above[0] < level), (level, one_line(text)[:_LONGEST_LABEL])]
            terms = []
            continue
        terms = [term for term in terms if term[0] < group.depth]
        if (path := tuple(label for _, label in headings + terms)) != labels:  # or each block would keep a copy
            labels = path
        if text.strip("| " if group.kind == "row" else None):
            yield PageBlock(group.kind, text, labels, group.depth, group.marker, group.language, group.place)
        is_above = group.kind == "text" and following and following.kind != "heading" and following.depth > group.depth
        if is_above and (term := lead_in(text)):
            terms.append((group.depth, term))


def lead_in(paragraph: str) -> str:
    """The part of a paragraph that could introduce what follows: a bare phrase, or a last sentence with a colon."""
    if ends_sentence(paragraph):
        return ""
    text = one_line(paragraph)
    *before, last = sentences(text) or [""]
    if text.endswith((":", "：")):
        text = last
    elif before and last.startswith("("):
        return ""
    return text if len(text) <= _LONGEST_LABEL else ""


def cells_of(row: str) -> list[str]:
    inner = row.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]


def row_of(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def blank_header(width: int) -> str:
    """For a table without column names that follows another, whose names it would otherwise be read under."""
    return f"|{'  |' * width}\n|{' --- |' * width}"


def _opens_a_page(before: _Lines, group: _Lines) -> bool:
    """With a line of its own, and not with prose or rows that run on."""
    is_new_page = group.place.startswith("page ") and group.place != before.place
    return is_new_page and group.kind == "text" and not group.marker and not ends_sentence(group.lines[-1])


def _is_title(before: _Lines, group: _Lines, following: _Lines | None) -> bool:
    """Whether it is a heading in all but markup: a title on a line of its own, above a paragraph."""
    if not following or following.kind != "text" or following.marker or following.depth < group.depth:
        return False
    if following.depth > group.depth and not group.marker:
        return False
    alone = group.kind == "text" and len(group.lines) == 1 and not (before.marker and before.depth == group.depth)
    end = following.lines[-1]
    return alone and bool(_TITLE_CASE.fullmatch(group.lines[0])) and (ends_sentence(end) or end.endswith(":"))


def grouped_lines(outline: str, by_line: bool) -> Iterator[_Lines]:
    group: _Lines | None = None
    place = fence = ""
    for number, raw in enumerate(outline.split("\n"), 1):
        line = raw.strip()
        if group and fence and line.startswith(fence):
            yield group
            group, fence = None, ""
            continue
        if group and line and not fence and group.kind == "text" and _is_log(group.lines[0], line):
            group.kind = "code"
        if group and group.kind == "code" and (fence or (line and not PLACE_MARK.fullmatch(line))):
            group.lines.append(raw.removeprefix(" " * group.depth).rstrip())
            continue
        if group and _RULE.fullmatch(line):
            if group.kind == "row":
                group.kind = "header"
            elif group.kind == "text" and len(group.lines) == 1:  # an underlined title
                group.kind, group.depth = "heading", 1 if line[0] == "=" else 2
        opening = _FENCE.match(line)
        depth = len(raw[: len(raw) - len(raw.lstrip())].expandtabs(4))
        where = f"line {number + 1 if opening else number}" if by_line and not place else place
        started = _Lines("code", depth, [], where, language=opening[2]) if opening else _start(line, depth, where)
        if group and started and _continues(group, started):
            group.lines.append(line)
            continue
        if group:
            yield group
        group, fence = started, opening[1] if opening else ""
        if mark := PLACE_MARK.fullmatch(line):
            place = mark[1]
    if group:
        yield group


def _is_log(first: str, line: str) -> bool:
    """Two lines that open like a log's, or one that does and goes on indented. Prose may mention a time too."""
    return bool(_LOG_LINE.match(first) and (_LOG_LINE.match(line) or first.startswith("Traceback")))


def _start(line: str, depth: int, place: str) -> _Lines | None:
    if not line or _RULE.fullmatch(line) or PLACE_MARK.fullmatch(line):
        return None
    if line == END_OF_TITLE:
        return _Lines("heading", len(line), [""], place)
    if heading := _HEADING.match(line):
        return _Lines("heading", len(heading[1]), [re.sub(r" #+$", "", heading[2])], place)
    if line.startswith("|") and line.count("|") > 1:
        return _Lines("row", depth, [line], place)
    if item := _ITEM.match(line):
        return _Lines("text", depth, [line[item.end() :]], place, marker=f"{item[1]}." if item[1] else "-")
    return _Lines("text", depth, [line], place)


def _continues(group: _Lines, line: _Lines) -> bool:
    """Whether `line` is the rest of a wrapped paragraph."""
    if group.kind != "text" or line.kind != "text" or line.marker:
        return False
    wrapped = columns(group.lines[-1][:_WRAPPED_WIDTH]) >= _WRAPPED_WIDTH
    if line.depth < group.depth:  # only a paragraph whose first line is indented
        return wrapped and not ends_sentence(group.lines[-1])
    return wrapped or (line.lines[0][0].islower() and (line.depth == group.depth or bool(group.marker)))
