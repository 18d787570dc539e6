"""A table as a grid in which each row stands by itself, under one row of column names."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile, zip_longest

from lxml.html import HtmlElement

Row = list[HtmlElement]

_BY_ROLE = {"table": "table", "grid": "table", "rowgroup": "tbody", "row": "tr", "columnheader": "th"}
_BY_ROLE |= dict.fromkeys(("cell", "gridcell", "rowheader"), "td")
_BOX = re.compile(r"\b(admonition\w*|warning|caution|danger|important|note|tip)\b", re.I)
_MOST_SPANNED = {"colspan": 30, "rowspan": 1000}
_LONGEST_REPEAT = 120
_REPEATS_A_CELL = 400  # characters that each cell adds to what its table may repeat, so that no table explodes
_MOST_HEADER_ROWS = 4


def retag_tables(tree: HtmlElement) -> None:
    """Other elements may say by their roles that they are a table, and a table may only draw a box."""
    for table in list(filter(_is_box, tree.iter("table"))):
        for icon in table.xpath(".//td/i[@title][not(node())]"):
            icon.text = icon.get("title")
        cells = table.xpath("(. | *)/tr/*[normalize-space()]")
        for part in [table, *table.xpath("(. | *)/tr | (. | *)/tr/* | tbody")]:
            part.tag = "div"
        if len(cells) == 2 and len(cells[0].text_content().strip()) <= _LONGEST_REPEAT:
            cells[0].tag, cells[1].tag = "dt", "dd"  # as a term, its label stays with it
    for table in list(tree.iter("div")):
        if table.get("role") in ("table", "grid"):
            parts = [part for part in table.iter() if part.get("role") in _BY_ROLE]
            if all(part.xpath("parent::*/@role") for part in parts[1:]):
                for part in parts:
                    part.tag = _BY_ROLE[part.attrib.pop("role")]


def _is_box(table: HtmlElement) -> bool:
    """A warning or a note, as manuals set it beside its icon."""
    names = table.xpath("concat(@class, ' ', @summary, ' ', ../@class)")
    return bool(_BOX.search(names)) and table.xpath("count((. | *)/tr) <= 2 and count((. | *)/tr/*) <= 3")


def data_rows(table: HtmlElement) -> list[Row]:
    """The rows of a table of data; none for a table that only lays out a page."""
    found = table.xpath("thead/tr") + table.xpath("tr | *[not(self::thead)]/tr")
    rows = [cells for row in found if (cells := [cell for cell in row if cell.tag in ("td", "th")])]
    inner = table.iterdescendants("table", "h1", "h2", "h3", "h4", "h5", "h6")
    if any(part.tag == "table" or not part.xpath("ancestor::th | ancestor::thead") for part in inner):
        return []
    wordy = any(len(cell.text_content()) > 2000 for row in rows for cell in row)
    side_by_side = any(sum(bool(cell.text_content().strip()) for cell in row) > 1 for row in rows)
    return rows if side_by_side and not wordy else []


def is_title(row: Row) -> bool:
    return len(row) == 1 and _span(row[0], "colspan") > 1


def header_height(rows: list[Row]) -> int:
    """How many rows at the top name the columns."""
    height = len(list(takewhile(is_header, rows[:_MOST_HEADER_ROWS])))
    if not height and len(rows) > 2:  # unmarked, but some names are divided below and the others reach down
        reach = [_span(cell, "rowspan") for cell in rows[0] if _span(cell, "colspan") == 1]
        height = min(reach) if 0 < len(reach) < len(rows[0]) and min(reach) > 1 else 0
    return height if height < len(rows) else min(1, len(rows) - 1)


def is_header(row: Row) -> bool:
    filled = [cell for cell in row if len(cell) or (cell.text or "").strip()]
    in_head = bool(row[0].xpath("parent::tr/parent::thead"))
    return in_head or (len(row) > 1 and bool(filled) and all(cell.tag == "th" for cell in filled))


def grid(rows: list[Row], text_of: Callable[[HtmlElement], str], height: int) -> Iterator[list[str]]:
    """A merged cell is repeated in each of its rows, and under a header of some `height` in each of its columns."""
    above: dict[int, tuple[int, str]] = {}  # by column: the last row that a cell reaches, and its text
    room = 0
    for number, row in enumerate(rows):
        room += _REPEATS_A_CELL * len(row)
        if row[0].xpath("not(../preceding-sibling::tr[1])"):  # no cell reaches out of its group of rows
            above = {}
        waiting = row[::-1]
        cells: list[str] = []
        while True:
            reach, text = above.get(len(cells), (-1, ""))
            if reach >= number and room > 0:
                cells.append(text)
                room -= len(text) + 3
            elif waiting:
                cell = waiting.pop()
                text, last = text_of(cell), number + _span(cell, "rowspan") - 1
                across = height and (number < height or cells)  # a row is labelled once
                repeat = text if across and len(text) <= _LONGEST_REPEAT and room > 0 else ""
                for copy in [text] + [repeat] * (_span(cell, "colspan") - 1):
                    above[len(cells)] = last, copy[:_LONGEST_REPEAT]
                    cells.append(copy)
                room -= len(repeat) * (_span(cell, "colspan") - 1)
            else:
                break
        yield cells


def column_names(header: list[list[str]]) -> list[str]:
    """A column under both Winter and Night rate is named "Winter / Night rate"."""
    return [" / ".join(dict.fromkeys(filter(None, column))) for column in zip_longest(*header)]


def _span(cell: HtmlElement, name: str) -> int:
    value = (cell.get(name) or "").strip()
    if not value.isdecimal() or len(value) > 4:
        return 1
    to_the_end = _MOST_SPANNED[name] if name == "rowspan" else 1
    return min(int(value), _MOST_SPANNED[name]) or to_the_end
