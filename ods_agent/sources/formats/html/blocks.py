"""Walking an HTML tree into the blocks of an outline."""

import re
import textwrap
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal

from lxml.html import HtmlElement, HTMLParser

from ods_agent.core.text import one_line
from ods_agent.evidence.outline import END_OF_TITLE, blank_header, cells_of
from ods_agent.evidence.places import without_marks
from ods_agent.sources.formats.html.tables import Row, column_names, data_rows, grid, header_height, is_header, is_title
from ods_agent.sources.formats.office.blocks import item
from ods_agent.sources.formats.office.numerals import numeral
from ods_agent.sources.formats.signs import LOWERED, RAISED, spelled

_UNSEEN = frozenset("button head iframe nav noscript option script select style svg template textarea title".split())
INLINE = frozenset(
    """a abbr acronym b bdi big cite code data del dfn em font i img ins kbd label mark nobr q s samp small span strike
    strong sub sup time tt u var wbr""".split()
)
_BOLD = ("b", "strong")
_SHIFTS = {"sup": RAISED, "sub": LOWERED}
_INTEGER = re.compile(r"\s*[-+]?\d{1,9}")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ANCHORS = ("¶", "§", "#", "🔗", "\uf0c1")  # links that stand beside a heading to give its address
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight-source|highlight)-(?!default|none)([\w+#]{1,20})")
_DEEPEST = 150  # what lies deeper is read as running text
_LONGEST_TITLE = 120

Kind = Literal["text", "item", "heading", "term", "header", "row", "code"]


@dataclass
class HtmlBlock:
    kind: Kind
    text: str
    depth: int  # how many definitions or lists it lies within
    line: int
    element: HtmlElement
    level: int = 0  # of a heading
    links: int = 0  # letters and digits of it that are link text
    marker: str = ""  # of a list item: "-" or "3."
    in_item: bool = False  # it follows an item's first paragraph
    rule: int = -1  # the same for all blocks between two horizontal rules

    @cached_property  # not to be read during the walk, which still adds to a term
    def is_link(self) -> bool:
        """Whether it is little more than a link. A row that holds anything else is data."""
        if not self.links:
            return False
        share = self.links / max(1, _letters(self.text))
        return share >= (1 if self.kind in ("header", "row") else 0.8 if self.text.endswith((".", "。")) else 0.6)

    @property
    def rank(self) -> tuple[int, int] | None:
        """For a block that labels what follows: the lower its rank, the more it labels."""
        return (self.level, 0) if self.kind == "heading" else (7, self.depth) if self.kind == "term" else None


@dataclass
class _Walk:
    element: HtmlElement  # the one whose text is being gathered
    nesting: int = 0
    blocks: list[HtmlBlock] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    line: int = 1
    links: int = 0
    bold: int = 0
    open_bold: int = 0
    has_shifts: bool = False
    rule: int = -1  # how many blocks stand above the last horizontal rule
    marker: str = ""  # of an item whose text is still to come
    open_items: int = 0
    ordinals: dict[HtmlElement, int] = field(default_factory=dict)  # the next number of each list

    def visit(self, element: HtmlElement, depth: int) -> None:
        tag = element.tag
        if not isinstance(tag, str) or tag in _UNSEEN:
            return
        if tag == "a" and (element.text or "").strip() in _ANCHORS and element.get("href", "").startswith("#"):
            return
        if self.nesting > _DEEPEST:
            self.parts.append(" ".join(element.itertext()))
            return
        if tag in INLINE:
            before = len(self.parts)
            self.open_bold += tag in _BOLD
            self._children(element, depth)
            self.open_bold -= tag in _BOLD
            if tag in _SHIFTS:
                self._shift(before, element)
            if tag in _BOLD:
                self.bold += len("".join(self.parts[before:]).strip())
            elif tag == "a" and ("href" in element.attrib or not element.attrib):  # not a named anchor
                self.links += _letters("".join(self.parts[before:]))
            return
        if tag == "br" and (
            self.bold or (self.open_bold and self._follows_rule())
        ):  # a bold title may have several lines
            self.parts.append(" ")
            return
        self.flush(depth)
        self.line = element.sourceline or self.line
        if tag == "hr":
            self.rule = len(self.blocks)
        outer, self.element = self.element, element
        if tag in _HEADINGS:
            self._add("heading", self._text(element), depth, _HEADINGS[tag])
        elif tag == "dt":
            self._term(self._text(element), depth)
        elif tag == "pre":
            self._add("code", element.text_content().strip("\n"), depth)
        elif tag == "table" and (rows := data_rows(element)):
            self._table(element, rows, depth)
        else:
            if tag == "li":
                self.marker, self.open_items = self._marker_of(element), self.open_items + 1
            inner = depth + (
                tag == "dd" or (tag in ("ul", "ol") and next(element.iterancestors("li"), None) is not None)
            )
            self._children(element, inner)
            self.flush(inner)
            if tag == "li":
                self.marker, self.open_items = "", self.open_items - 1
        self.element, self.links = outer, 0

    def flush(self, depth: int) -> None:
        text = "".join(self.parts)
        if text and (text := one_line((spelled(text) if self.has_shifts else text).replace("¶", ""))):
            # Many pages write a title as a short bold paragraph.
            slack = 3 if self._follows_rule() else 1
            titled = (
                self.bold > len(text) / (1 + slack) and len(text) <= slack * _LONGEST_TITLE and text[-1] not in ".!。！"
            )
            self._add("item" if self.marker else "heading" if titled else "text", text, depth, 6)
            self.marker = ""
        self.parts, self.links, self.bold, self.has_shifts = [], 0, 0, False

    def _follows_rule(self) -> bool:
        """A rule parts the entries of many a manual, and each opens with its syntax in bold."""
        return self.rule == len(self.blocks)

    def _shift(self, start: int, element: HtmlElement) -> None:
        """Mark the parts from `start` on as raised or lowered. A mark such as [1] is clear as it is."""
        text = spelled("".join(self.parts[start:]))
        if text.strip() and not text.lstrip().startswith("["):
            text, self.has_shifts = _SHIFTS[str(element.tag)].format(text), True
            if element.xpath("a | parent::a"):  # a footnote's number, which is no part of the figure beside it
                follows = "".join(self.parts[max(0, start - 4) : start])[-1:].strip()
                text = spelled(("x" if follows else " ") + text)[1:]
            self.parts[start:] = [text]

    def _marker_of(self, entry: HtmlElement) -> str:
        listing = next(entry.iterancestors("ol", "ul", "li"), None)
        if listing is None or listing.tag != "ol":
            return "-"
        step = -1 if "reversed" in listing.attrib else 1
        if listing not in self.ordinals:
            self.ordinals[listing] = _integer(listing.get("start"), len(listing.findall("li")) if step < 0 else 1)
        number = _integer(entry.get("value"), self.ordinals[listing])
        self.ordinals[listing] = number + step
        first = entry.get("type") or listing.get("type") or "1"
        # After z come aa and ab, not aa and bb as in Word.
        places = [(number - 1) // 26, (number - 1) % 26 + 1] if first in "aA" and 26 < number < 703 else [number]
        return item("".join(numeral(place, first) for place in places) + ".", "").rstrip()

    def _children(self, element: HtmlElement, depth: int) -> None:
        self.parts.append(element.text or "")
        self.nesting += 1
        for child in element:
            self.visit(child, depth)
            self.parts.append(child.tail or "")
        self.nesting -= 1

    def _text(self, element: HtmlElement) -> str:
        """All that it holds, on one line. Its links count towards the next block."""
        walk = _Walk(element, self.nesting + 1)
        walk._children(element, 0)
        walk.flush(0)
        self.links += sum(block.links for block in walk.blocks)
        text = ""
        for at, block in enumerate(walk.blocks):
            listed = at and block.kind == walk.blocks[at - 1].kind == "item" and text[-1] not in ".,;。，；"
            text += (", " if listed else " ") + one_line(block.text)
        return text.strip()

    def _add(self, kind: Kind, text: str, depth: int, level: int = 0) -> None:
        if (text := without_marks(text)).strip(" |"):
            in_item = bool(self.open_items) and kind != "item"
            self.blocks.append(
                HtmlBlock(
                    kind, text, depth, self.line, self.element, level, self.links, self.marker, in_item, self.rule
                )
            )
        self.links = 0

    def _term(self, text: str, depth: int) -> None:
        last = self.blocks[-1] if self.blocks else None
        if last and last.kind == "term" and last.depth == depth and len(last.text) < _LONGEST_TITLE:
            last.text += f", {text}"  # several terms share one definition
            last.links += self.links
        else:
            self._add("term", text, depth)

    def _table(self, table: HtmlElement, rows: list[Row], depth: int) -> None:
        titles = list(takewhile(is_title, rows))
        for caption in table.findall("caption") + [row[0] for row in titles]:
            self._add("text", self._text(caption), depth)
        rows = rows[len(titles) :]
        height = header_height(rows)
        header: list[list[str]] = []
        for number, cells in enumerate(grid(rows, self._text, height)):
            self.line = rows[number][0].sourceline or self.line
            self.links = 0 if height else self.links  # under column names, links are values
            if number < height - 1:
                header.append(cells)
            elif number == height - 1 or (is_header(rows[number]) and number < len(rows) - 1):
                self._add("header", _as_row(column_names([*header, cells])), depth)
                header = []
            else:
                self._add("row", _as_row(cells), depth)


def _integer(value: str | None, default: int) -> int:
    return int(found[0]) if value and (found := _INTEGER.match(value)) else default


def _as_row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def is_too_deep(parser: HTMLParser) -> bool:
    """Past its greatest depth, the parser drops the rest of a page and raises nothing."""
    return any("depth" in entry.message for entry in parser.error_log)


def blocks_of(tree: HtmlElement) -> list[HtmlBlock]:
    walk = _Walk(tree)
    walk.visit(tree, 0)
    return walk.blocks


def to_outline(blocks: list[HtmlBlock], unit: Literal["line", "paragraph"] | None = None) -> str:
    """The outline, with each block's line in the file or its number as a paragraph if `unit` asks for that."""
    written = []
    titled: int | None = None  # between which rules the text under a bold title stands
    for number, (before, block) in enumerate(zip([None, *blocks], blocks, strict=False), 1):
        text = _as_outline(block)
        indent = "" if block.kind == "heading" else "  " * (block.depth + block.in_item)
        if block.kind == "heading":
            titled = None
        elif before and before.kind == "heading" and before.level == 6:
            titled = block.rule
        elif titled not in (None, block.rule):
            written.append(f"\n\n{END_OF_TITLE}")
            titled = None
        in_table = block.kind == "row" and before is not None and before.kind in ("header", "row")
        if in_table and before and before.element is not block.element:
            written.append("\n\n" + textwrap.indent(blank_header(len(cells_of(text))), indent))
        written.append("\n" if in_table else "\n\n")
        if unit:
            written.append(f"<!-- {unit} {block.line if unit == 'line' else number} -->\n")
        written.append(indent + text.replace("\n", f"\n{indent}"))
    return "".join(written).lstrip("\n")


def _as_outline(block: HtmlBlock) -> str:
    match block.kind:
        case "heading":
            return f"{'#' * block.level} {block.text}"
        case "item":
            return f"{block.marker} {block.text}"
        case "header":
            return f"{block.text}\n|{' --- |' * (block.text.count(' | ') + 1)}"
        case "code":
            named = _LANGUAGE.search(" ".join(block.element.xpath("(.|code|..|../..)/@class")))
            fence = "`" + max(["```", *re.findall("`+", block.text)], key=len)
            return f"{fence}{named[1] if named else ''}\n{block.text}\n{fence}"
    return block.text


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
