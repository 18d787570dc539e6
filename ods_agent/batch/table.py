"""Reading the questions: a workbook, a table as spreadsheets save it, JSON Lines, or one question a line."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from w3lib.encoding import resolve_encoding

from ods_agent.batch import exact_json
from ods_agent.batch.fields import Ask, BatchField, check_free
from ods_agent.batch.header import Header, Wanted, headers_in, named_header, plain, unnamed_header
from ods_agent.batch.workbook_in import Placed, origin_of, sheets_in
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.core.text import printable, shorten
from ods_agent.sources.formats.decoding import encoding_of
from ods_agent.sources.formats.sheets import separated
from ods_agent.sources.formats.sheets.grid import Grid

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
LARGEST_INPUT = 100_000_000  # bytes
_SEARCHED_COLUMNS = 1000  # for tables; a header may have more

Cells = dict[str, Any]
_Found = Iterator[tuple[int, Any, Cells]]  # the line, the question, and the whole row
_Records = Iterable[tuple[int, list[str]]]  # the line, and its cells
_Warn = Callable[[str], None]


@dataclass(frozen=True)
class InputRow:
    question: str  # empty if it has fields
    cells: Cells
    asks: tuple[Ask, ...] = ()


def read_rows(
    path: Path,
    column: str | None = None,
    encoding: str | None = None,
    warn: _Warn = lambda _: None,
    fields: Sequence[BatchField] = (),
) -> Iterator[InputRow]:
    try:
        if fields:
            named = list(dict.fromkeys(name for field in fields for name in field.columns))
            yield from _with_fields(_found(path, Wanted(None, named), encoding, warn), fields, named)
        else:
            yield from _with_questions(_found(path, Wanted(column), encoding, warn), warn)
    except (OSError, ValueError) as error:
        why = f"{error.strerror}. Check the path." if isinstance(error, OSError) else error
        raise OdsError(ErrorKind.INVALID_INPUT, f"Cannot read {path}: {why}") from None


def _found(path: Path, wanted: Wanted, encoding: str | None, warn: _Warn) -> _Found:
    with path.open("rb") as file:  # a pipe has no size to go by
        body = b"" if path.stat().st_size > LARGEST_INPUT else file.read(LARGEST_INPUT + 1)
        if len(body) > LARGEST_INPUT or (not body and file.read(1)):
            raise ValueError(f"it is over the limit of {LARGEST_INPUT:,} bytes. Split it into several batches.")
    if body.startswith(_WORKBOOK):
        return _workbook(body, wanted, warn)
    if not (used := resolve_encoding(encoding) if encoding else encoding_of(body)):
        raise ValueError(f"{encoding} is no encoding. Give --encoding one such as utf-8, gbk or cp1252.")
    text = body.decode(used, "replace").removeprefix("\ufeff")
    if "\0" in text:
        raise ValueError("it is not text. Save it as CSV in UTF-8.")
    if not text.isascii() and not used.lower().startswith("utf"):
        warn(f"{path} was read as {used}. If its text comes out garbled, give --encoding or save it as UTF-8.")
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\{\s*"', text):
        return _objects(text, wanted)
    return _text(text, wanted, warn, is_csv=suffix in (".csv", ".tsv"))


def _with_questions(found: _Found, warn: _Warn) -> Iterator[InputRow]:
    asked, blank = 0, []
    for line, value, cells in found:
        if isinstance(value, dict | list):
            raise ValueError(f"the question on line {line} is not text. Correct it, or give --column.")
        if question := printable("" if value is None else str(value)).replace("\xa0", " ").strip():
            asked += 1
            yield InputRow(question, cells)
        elif any(str(cell or "").strip() for cell in cells.values()):
            blank.append(line)
    if not asked:
        raise ValueError("it holds no questions. Write one on each line, or in a column named question.")
    if blank:
        warn(f"Rows with no question are left out: {len(blank)}, the first on line {blank[0]}.")


def _with_fields(found: _Found, fields: Sequence[BatchField], named: Sequence[str]) -> Iterator[InputRow]:
    rows = [cells for _, _, cells in found]  # in JSON Lines any row may bring a column
    columns = list(dict.fromkeys(name for cells in rows for name in cells))
    meant = {name: _column_for(name, columns) for name in named} if rows else {}
    check_free(fields, columns)
    asked = False
    for cells in rows:
        asks = tuple(field.ask({name: cells.get(column) for name, column in meant.items()}) for field in fields)
        asked = asked or not all(ask.skipped for ask in asks)
        yield InputRow("", cells, asks)
    if not asked:
        raise ValueError("no row has the cells that the fields need. Write a header, and the rows below it.")


def _column_for(name: str, columns: Sequence[str]) -> str:
    found = [name] if name in columns else [column for column in columns if plain(column) == plain(name)]
    if len(found) == 1:
        return found[0]
    if found:
        raise ValueError(f"{{{name}}} could be the column {' or '.join(found)}. Spell it as one of them.")
    hint = did_you_mean(plain(name), map(plain, columns))
    raise ValueError(f"it has no column for {{{name}}}.{hint} Its columns are: {shorten(', '.join(columns), 200)}")


def _objects(text: str, wanted: Wanted) -> _Found:
    for number, line in _lines(text):
        try:
            value = exact_json.loads(line)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, str):
            value = {wanted.column or "question": value}
        if not isinstance(value, dict):
            raise ValueError(f'line {number} is not a JSON object. Write one a line, such as {{"question": "..."}}')
        names = list(value)
        if wanted.named is not None:
            yield number, None, value
        elif any(value.values()):
            yield number, value[names[_question_column(names, wanted, number)]], value


def _text(text: str, wanted: Wanted, warn: _Warn, *, is_csv: bool) -> _Found:
    """Cut by the separator that gives the best header."""
    heads, columns = separated.heads(text), list(range(_SEARCHED_COLUMNS))
    grids = {mark: Grid("", {line: cells for _, line, cells in head}, columns) for mark, head in heads.items()}
    found = {mark: header for mark, grid in grids.items() if (header := named_header(grid, wanted))}
    delimiter = min(found, key=lambda mark: wanted.rank(found[mark]), default=separated.likeliest(heads))
    may_be_table = is_csv or bool(wanted.column) or delimiter == "\t"
    if not (header := found.get(delimiter) or unnamed_header(grids[delimiter], wanted, may_be_table=may_be_table)):
        delimiter, header = next(iter(heads)), Header([0], ["question"])
    records = ((line, cells) for _, line, cells in separated.records(text, delimiter))
    if len(header.names) == 1:  # a comma belongs to the question
        lines = ((line, delimiter.join(cells)) for line, cells in records) if is_csv else _lines(text)
        records = ((line, [whole.rstrip(delimiter)]) for line, whole in lines)
    return _table(grids[delimiter], header, records, wanted, warn, delimiter)


def _workbook(body: bytes, wanted: Wanted, warn: _Warn) -> _Found:
    """The first visible sheet that has the header."""
    if not (sheets := sheets_in(body)):
        return
    headed = ((grid, header) for grid in sheets if (header := named_header(grid, wanted)))
    grid, found = next(headed, None) or (sheets[0], unnamed_header(sheets[0], wanted))
    lines, names = found or ([0], ["question"] + [""] * (len(grid.columns) - 1))
    if len(sheets) > 1:
        warn(f"Of {len(sheets)} sheets, only {grid.name} is read.")
    rows = {line: cells for line, cells in grid.rows.items() if line >= lines[0]}
    # Not the columns of a title alone.
    used = [any(column) for column in zip(*rows.values(), strict=True)]
    records = ((line, list(compress(cells, used))) for line, cells in rows.items())
    origin, header = origin_of(body, grid, lines[-1]), Header(lines, list(compress(names, used)))
    for line, question, cells in _table(grid, header, records, wanted, warn):
        if origin:
            cells = placed = Placed(cells)
            placed.origin, placed.row = origin, line
        yield line, question, cells


def _table(grid: Grid, found: Header, records: _Records, wanted: Wanted, warn: _Warn, delimiter: str = "") -> _Found:
    """All below the header is a row, though a reader of sources might call it a total, a label or a note."""
    lines, header = found
    at = _question_column(header, wanted, lines[-1]) if wanted.named is None else 0
    if len(lines) > 1:
        warn(f"Lines {lines[0]} to {lines[-1]} are taken for one header.")
    if min(grid.rows, default=0) < lines[0]:
        warn(f"Line {lines[0]} is taken for the header, and what stands above it for a title.")
    for other in headers_in(grid, wanted):
        if 0 < lines[-1] < other.lines[0] and grid.rows[other.lines[-1]] != grid.rows[lines[-1]]:
            warn(f"Line {other.lines[0]} may start another table, but is read as a row. If it does, move that table.")
    for name in wanted.named or ():
        if header.count(same := next((cell for cell in header if plain(cell) == plain(name)), "?")) > 1:
            raise ValueError(f"several columns are named {same}. Rename all but one.")
    names, header_rows = _distinct(header), []
    for line, cells in records:
        if line in lines:
            header_rows.append(cells)
        if line <= lines[-1] or cells in header_rows:  # files that were joined repeat it
            continue
        if separated.filled(cells[len(header) :]):
            raise ValueError(
                f"line {line} has {len(cells)} cells, but the header has {len(header)}. "
                f"Name every column, and put quotes around text that holds {delimiter!r}."
            )
        cells += [""] * (len(header) - len(cells))
        yield line, cells[at], dict(zip(names, cells, strict=False))


def _question_column(names: Sequence[str], wanted: Wanted, line: int) -> int:
    found, column = wanted.places(names), wanted.column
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
