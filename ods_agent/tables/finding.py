"""The tables of an outline. Every reader writes them alike, so this is the one way from any format to a `Table`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ods_agent.core.text import shorten
from ods_agent.evidence.places import PLACE_MARK

_LINE = re.compile(r"(?m)^(?:(<!-- .* -->)\n)?[ \t]*(\S.*)")
_RULE = re.compile(r"\|[-:| ]*-[-:| ]*")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
_SHEET = re.compile(r'sheet "([^"]+)"')
_AROUND, _LONGEST_REMARK = 2, 200  # lines on either side of a table, which may give its unit


@dataclass
class WrittenTable:
    """As its source has it."""

    header: str  # its line, or nothing
    place: str
    heading: str
    above: str  # the line just before it
    remarks: list[str]
    lines: list[str] = field(default_factory=list)

    @property
    def sheet(self) -> str:
        return found[1] if (found := _SHEET.search(self.place)) else ""


def tables_in(outline: str) -> list[WrittenTable]:
    """One that runs on under the same header, as over a page's end, is one table."""
    tables: list[WrittenTable] = []
    heading, between = "", [""]  # the lines since the last row; an empty one is a heading
    for kind, line, mark in _lines(outline):
        if kind == "row" and not between:
            tables[-1].lines.append(line)
        elif kind == "heading":
            heading, between = line.strip("# "), [""]
        elif kind == "text":
            if tables and len(between) < _AROUND and all(between):
                tables[-1].remarks.append(shorten(line, _LONGEST_REMARK))
            between.append(line)
        else:
            place = found[1] if (found := PLACE_MARK.fullmatch(mark)) else ""
            is_interrupted = not all(between) or (between and "row " not in place)  # a sheet may have a note within
            if is_interrupted or line != tables[-1].header:
                above = [shorten(text, _LONGEST_REMARK) for text in between[-_AROUND:] if text]
                header, rows = (line, []) if kind == "header" else ("", [line])
                tables.append(WrittenTable(header, place, heading, between[-1] if between else "", above, rows))
            between = []
    return [table for table in tables if table.lines]


def _lines(outline: str) -> Iterator[tuple[str, str, str]]:
    """Each line that is no code: its kind, its text and the last place mark."""
    fence = mark = ""
    row: tuple[str, str] | None = None  # only the next line tells whether it is a header
    for found in _LINE.finditer(outline):
        line, mark = found[2], found[1] or mark
        is_row = line[0] == "|" and not fence
        if row:
            is_rule = is_row and "--" in line and not found[1] and _RULE.fullmatch(line.rstrip())
            yield "header" if is_rule else "row", *row
            row = None
            if is_rule:
                continue
        if is_row:
            row = line.rstrip(), mark
        elif fence:
            fence = "" if line.startswith(fence) else fence
        elif opening := _FENCE.match(line):
            fence = opening[0]
        elif PLACE_MARK.fullmatch(line):
            mark = line
        else:
            yield "heading" if re.match(r"#{1,6}( |$)", line) else "text", line, mark
    if row:
        yield "row", *row
