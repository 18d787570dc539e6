"""Reading the questions: a table as spreadsheets save it, JSON Lines, or one question a line."""

import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from w3lib.encoding import html_to_unicode

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import printable, shorten
from ods_agent.language import pattern
from ods_agent.sources.formats.sheets import separated
from ods_agent.sources.formats.sheets.separated import Record, filled

# Names for the question column, likeliest first. The last is too loose to trust in a row of one cell.
_NAMES = (pattern("<<question_column>>").pattern, pattern("<<query_column>>").pattern)
_LOOSE_NAME = pattern("<<loose_question_column>>").pattern
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Cells = dict[str, Any]
_Found = Iterator[tuple[int, Any, Cells]]  # the line, the question, and the whole row


@dataclass(frozen=True)
class Row:
    question: str
    cells: Cells


def read_rows(
    path: Path, column: str | None = None, encoding: str | None = None, warn: Callable[[str], None] = lambda _: None
) -> Iterator[Row]:
    try:
        yield from _rows(path, column, encoding, warn)
    except (OSError, ValueError) as error:
        why = f"{error.strerror}. Check the path." if isinstance(error, OSError) else error
        raise OdsError(ErrorKind.INVALID_INPUT, f"Cannot read {path}: {why}") from None


def _rows(path: Path, column: str | None, encoding: str | None, warn: Callable[[str], None]) -> Iterator[Row]:
    body = path.read_bytes()
    if body.startswith(_WORKBOOK):
        raise ValueError("it is a workbook. Save it as CSV.")
    used, text = html_to_unicode(encoding and f"text/plain; charset={encoding}", body)
    if "\0" in text:
        raise ValueError("it is not text. Save it as CSV in UTF-8.")
    if not text.isascii() and not used.startswith("utf"):
        warn(f"{path} was read as {used}. If its text comes out garbled, give --encoding or save it as UTF-8.")
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\{\s*"', text):
        found = _objects(text, column)
    else:
        found = _table(text, column, warn, is_csv=suffix in (".csv", ".tsv"))
    asked, blank = 0, []
    for line, value, cells in found:
        if isinstance(value, dict | list):
            raise ValueError(f"the question on line {line} is not text. Correct it, or give --column.")
        if question := printable("" if value is None else str(value)).replace("\xa0", " ").strip():
            asked += 1
            yield Row(question, cells)
        elif any(str(cell or "").strip() for cell in cells.values()):
            blank.append(line)
    if not asked:
        raise ValueError("it holds no questions. Write one on each line, or in a column named question.")
    if blank:
        warn(f"Rows with no question are left out: {len(blank)}, the first on line {blank[0]}.")


def _objects(text: str, column: str | None) -> _Found:
    for number, line in _lines(text):
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, str):
            value = {column or "question": value}
        if not isinstance(value, dict):
            raise ValueError(f'line {number} is not a JSON object. Write one a line, such as {{"question": "..."}}')
        names = list(value)
        if any(value.values()):
            yield number, value[names[_question_column(names, column, number)]], value


def _table(text: str, column: str | None, warn: Callable[[str], None], *, is_csv: bool) -> _Found:
    heads = separated.heads(text)
    delimiter, header_line, header = _header(heads, column) or _no_header(heads, column, is_csv=is_csv)
    at = _question_column(header, column, header_line)
    if any(record.line < header_line for record in heads[delimiter]):
        warn(f"Line {header_line} is taken for the header, and what stands above it for a title.")
    names = _distinct(header)
    lines = (Record(number, number, [line]) for number, line in _lines(text))
    for _, line, cells in separated.records(text, delimiter) if is_csv or len(header) > 1 else lines:
        if len(header) == 1:  # a comma belongs to the question
            cells = [delimiter.join(cells).rstrip(delimiter)]
        if line <= header_line or cells == header:
            continue
        if filled(cells[len(header) :]):
            raise ValueError(
                f"line {line} has {len(cells)} cells, but the header has {len(header)}. "
                f"Name every column, and put quotes around text that holds {delimiter!r}."
            )
        cells += [""] * (len(header) - len(cells))
        yield line, cells[at], dict(zip(names, cells, strict=False))


_Heads = dict[str, list[Record]]
_Header = tuple[str, int, list[str]]  # the delimiter, the line, and the names


def _header(heads: _Heads, column: str | None) -> _Header | None:
    """The first row that names the question column. One with a single cell may be a title, so it comes last."""
    found = [
        (delimiter, line, cells)
        for delimiter, head in heads.items()
        for index, (_, line, cells) in enumerate(head)
        if _named(cells, column) and all(_is_title(above.cells, cells) for above in head[:index])
    ]
    return min(found, key=lambda row: (filled(row[2]) == 1, row[1], -len(row[2])), default=None)


def _is_title(cells: Sequence[str], header: Sequence[str]) -> bool:
    return filled(cells) < max(3, filled(header)) and not "".join(cells).rstrip().endswith(("?", "？"))


def _no_header(heads: _Heads, column: str | None, *, is_csv: bool) -> _Header:
    """A list of questions, unless most rows have the same several cells."""
    delimiter = separated.likeliest(heads)
    head = heads[delimiter]
    width, count = separated.usual_width(head)
    if count and column and column.isdecimal():
        return delimiter, 0, [""] * max(len(record.cells) for record in head)
    if count > len(head) / 2 and (is_csv or column or delimiter == "\t"):
        return next((delimiter, line, cells) for _, line, cells in head if len(cells) == width)
    return next(iter(heads)), 0, ["question"]


def _question_column(names: Sequence[str], column: str | None, line: int) -> int:
    found = _named(names, column)
    if not found and column and column.isdecimal() and 0 < int(column) <= len(names):
        return int(column) - 1
    if len(found) == 1:
        return found[0]
    if found:
        both = " and ".join(f"{index + 1} ({names[index]})" for index in found)
        raise ValueError(f"columns {both} could each hold the question. Choose with --column, or rename one.")
    there = f"Line {line} has: {shorten(', '.join(names), 200)}. " if line else ""
    raise ValueError(
        f"no column is named {column or 'question or 问题'}. {there}Give --column NAME, or --column NUMBER if there "
        "is no header. If each whole line is a question, name the file .txt."
    )


def _named(names: Sequence[str], column: str | None) -> list[int]:
    """Where the likeliest names for the question column stand."""
    if column and column in names and not column.isdecimal():
        return [index for index, name in enumerate(names) if name == column]
    patterns = [*_NAMES, _LOOSE_NAME] if filled(names) > 1 else list(_NAMES)
    if column and not column.isdecimal():
        patterns = [re.escape(_plain(column))]
    for wanted in patterns:
        if found := [index for index, name in enumerate(names) if re.fullmatch(wanted, _plain(name))]:
            return [index for index in found if str(index + 1) == column] if column and column.isdecimal() else found
    return []


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", printable(name))).strip(' :*"').casefold()


def _distinct(header: Sequence[str]) -> list[str]:
    names: list[str] = []
    for number, written in enumerate(header, 1):
        name = written if written.strip() else f"column_{number}"
        while name in names or (name != written and name in header):
            name += f"_{number}"
        names.append(name)
    return names


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line.strip()) for number, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip())
