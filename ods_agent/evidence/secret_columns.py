"""The cells of an outline's tables that stand under or beside a name such as "Password"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ods_agent.core.text import shorten
from ods_agent.evidence.secret_names import Kind, is_real, kind_of, secrets_among

_RULE = re.compile(r"\n *\| ?:?--[-|: ]*(?=\n|\Z)")
_BAR = re.compile(r"(?<!\\)\|")
_LINE = re.compile("(?m)^.*")
_OTHER_LABEL = re.compile(r"(?i)(?:user|login|account|host|server|e-?mail|url|site)(?: ?name)?:?|用户名?|[账帐]号")
_PLAIN_HEADER = re.compile(r"(?:[^\W\da-z][^\W\d]{0,19} +){0,7}[^\W\da-z][^\W\d]{0,19}\s*")
_COMMENT = re.compile(r"\n## Comment on (.+?)(?: \(hidden \w+\))*(?=\n)")
_LONGEST_SUBJECT = 60  # of a sheet's comment


class _Cell(NamedTuple):
    text: str
    start: int


_Labelled = Iterator[tuple[Kind, list[_Cell]]]


def secret_cells(text: str, names: list[int]) -> Iterator[tuple[int, int]]:
    """Where each starts and ends, given where the names stand."""
    hidden: set[str] = set()
    for line in _lines_at(text, names):
        for kind, cells in _labelled(text, line) if _is_row(line[0]) else _in_plain_lines(text, line):
            secrets = secrets_among([cell.text for cell in cells], kind)
            hidden |= secrets
            yield from ((start, start + len(value)) for value, start in cells if value in secrets)
    if hidden and "\n## Comment on " in text:
        yield from _in_comment_headings(text, hidden)


def _lines_at(text: str, places: list[int]) -> Iterator[re.Match[str]]:
    end = 0
    for at in places:
        if at >= end and (line := _LINE.match(text, text.rfind("\n", 0, at) + 1)):
            end = line.end()
            yield line


def _labelled(text: str, line: re.Match[str]) -> _Labelled:
    cells = _cells(line)
    kinds = {at: kind for at, cell in enumerate(cells) if (kind := kind_of(cell.text))}
    if not kinds:
        return
    first, *others = (at for at, cell in enumerate(cells) if cell.text)
    is_ruled = bool(_RULE.match(text, line.end()))
    is_header = is_ruled or (_opens_a_table(text, line) and (bool(others) or len(cells) == 1))
    columns: dict[int, list[_Cell]] = defaultdict(list)
    for row in _rows_below(text, line, is_ruled=is_ruled) if is_header else ():
        for at, cell in enumerate(row):
            if at in kinds:
                columns[at].append(cell)
    for at, kind in kinds.items():
        beside = cells[at + 1 : None if at == first else at + 2]
        values = [cell for cell in beside if not _OTHER_LABEL.fullmatch(cell.text)]
        if is_header and not (at == first and _run_down_the_side(columns[at], beside)):
            yield kind, columns[at]
            if not is_ruled and at + 1 not in kinds:  # it may be a form, with two labels in a row
                yield "perhaps", values[:1]
        elif at == first:  # beside the name, a manual has words that explain it
            yield "key" if kind == "password" else kind, values
        else:
            yield "perhaps", values


def _run_down_the_side(below: list[_Cell], beside: list[_Cell]) -> bool:
    """Whether the labels do, in a table that has the name in its corner."""
    if any(_OTHER_LABEL.fullmatch(cell.text) for cell in beside) or any(is_real(cell.text) for cell in below):
        return False
    has_value = any(is_real(cell.text) and " " not in cell.text for cell in beside)
    return has_value or any(_OTHER_LABEL.fullmatch(cell.text) for cell in below)


def _opens_a_table(text: str, line: re.Match[str]) -> bool:
    """Whether no row stands right above it, or only a title."""
    above = _row_above(text, line)
    if not above:
        return True
    cells = [cell.text for cell in _cells(above)]
    is_title = len(set(cells) - {""}) <= 1 < len(_cells(line)) and not _RULE.match(text, above.start() - 1)
    return is_title and not _row_above(text, above)


def _row_above(text: str, line: re.Match[str]) -> re.Match[str] | None:
    while line.start() and (above := _LINE.match(text, text.rfind("\n", 0, line.start() - 1) + 1)):
        if not _is_mark(above[0]):
            return above if _is_row(above[0]) else None
        line = above
    return None


def _rows_below(text: str, header: re.Match[str], *, is_ruled: bool) -> Iterator[list[_Cell]]:
    """Under a marked header they may go on after a label or a gap, if they are as wide."""
    width, after_gap = len(_cells(header)), False
    for line in _LINE.finditer(text, header.end()):
        if _is_row(line[0]):
            cells = _cells(line)
            if _RULE.match(text, line.end()) or (after_gap and len(cells) != width):
                return
            after_gap = False
            yield cells
        elif not (is_ruled or _is_mark(line[0])):
            return
        elif not line[0]:
            after_gap = True


def _in_plain_lines(text: str, header: re.Match[str]) -> _Labelled:
    """A PDF's table may be only lines of words. They are counted from the right, since names come first and vary."""
    names = header[0].split() if _PLAIN_HEADER.fullmatch(header[0]) else []
    places = [at - len(names) for at, name in enumerate(names) if kind_of(name) == "password"]
    if len(names) < 2 or not places or (places[-1] == -1 and kind_of(header[0]) == "perhaps"):
        return
    for line in _LINE.finditer(text, header.end()):
        if line[0] and not _is_mark(line[0]):
            words = [_Cell(word[0], line.start() + word.start()) for word in re.finditer(r"\S+", line[0])]
            if not len(names) <= len(words) <= len(names) + 3 or _PLAIN_HEADER.fullmatch(line[0]):
                return
            yield from (("perhaps", [words[at]]) for at in places)


def _in_comment_headings(text: str, hidden: set[str]) -> Iterator[tuple[int, int]]:
    """A sheet's comment is headed by its row's first cell, and then its column's name."""
    subjects = {shorten(value.replace("\\|", "|"), _LONGEST_SUBJECT) for value in hidden}
    for heading in _COMMENT.finditer(text):
        start, subject = heading.start(1), f"{heading[1][: _LONGEST_SUBJECT + 2]}, "
        ends = (comma.start() for comma in re.finditer(", ", subject))
        yield from ((start, start + end) for end in ends if subject[:end] in subjects)


def _cells(line: re.Match[str]) -> list[_Cell]:
    before, *parts = _BAR.split(line[0].rstrip())
    cells, start = [], line.start() + len(before) + 1
    for part in parts if parts[-1] else parts[:-1]:
        cells.append(_Cell(part.strip(), start + len(part) - len(part.lstrip())))
        start += len(part) + 1
    return cells


def _is_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def _is_mark(line: str) -> bool:
    return line.lstrip().startswith("<!--")
