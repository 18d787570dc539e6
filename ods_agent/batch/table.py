"""Reading the questions: a workbook, a table as spreadsheets save it, JSON Lines, or one question a line."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from w3lib.encoding import resolve_encoding

from ods_agent.batch import exact_json
from ods_agent.batch.fields import Ask, BatchField, check_free
from ods_agent.batch.sheet_table import Origin, Placed, SheetTable
from ods_agent.batch.shown import Shown
from ods_agent.batch.workbook_in import is_plain_xlsx, sheets_in
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.core.text import printable, shorten
from ods_agent.language import pattern
from ods_agent.sources.formats.decoding import encoding_of
from ods_agent.sources.formats.sheets import separated
from ods_agent.sources.formats.sheets.separated import CsvRecord, filled

# Names for the question column, likeliest first. The last is too loose to trust in a row of one cell.
_NAMES = (pattern("<<question_column>>").pattern, pattern("<<query_column>>").pattern)
_LOOSE_NAME = pattern("<<loose_question_column>>").pattern
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
LARGEST_INPUT = 100_000_000  # bytes

Cells = dict[str, Any]
_Found = Iterator[tuple[int, Any, Cells]]  # the line, the question, and the whole row


_Heads = dict[str, list[CsvRecord]]  # the first rows, by each delimiter that may be the file's; a workbook's is ""
_Header = tuple[str, int, list[str]]  # the delimiter, the line, and the names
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
            yield from _with_fields(_found(path, _Wanted(None, named), encoding, warn), fields, named)
        else:
            yield from _with_questions(_found(path, _Wanted(column), encoding, warn), warn)
    except (OSError, ValueError) as error:
        why = f"{error.strerror}. Check the path." if isinstance(error, OSError) else error
        raise OdsError(ErrorKind.INVALID_INPUT, f"Cannot read {path}: {why}") from None


@dataclass(frozen=True)
class _Wanted:
    """What a header is known by."""

    column: str | None  # that of the questions
    named: Sequence[str] | None = None  # or else those that the fields name

    def header_in(self, heads: _Heads) -> _Header | None:
        return _header(heads, self.column) if self.named is None else _header_naming(heads, self.named)

    def asks_for(self, name: str) -> bool:
        return bool(self.header_in({"": [CsvRecord(1, 1, [name])]}))


def _found(path: Path, wanted: _Wanted, encoding: str | None, warn: _Warn) -> _Found:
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
    heads, is_csv = separated.heads(text), suffix in (".csv", ".tsv")
    header = delimiter, _, names = wanted.header_in(heads) or _no_header(heads, wanted, is_csv=is_csv)
    lines = (CsvRecord(number, number, [line]) for number, line in _lines(text))
    records = separated.records(text, delimiter) if is_csv or len(names) > 1 else lines
    return _table(heads, header, records, wanted, warn)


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
    found = [name] if name in columns else [column for column in columns if _plain(column) == _plain(name)]
    if len(found) == 1:
        return found[0]
    if found:
        raise ValueError(f"{{{name}}} could be the column {' or '.join(found)}. Spell it as one of them.")
    hint = did_you_mean(_plain(name), map(_plain, columns))
    raise ValueError(f"it has no column for {{{name}}}.{hint} Its columns are: {shorten(', '.join(columns), 200)}")


def _objects(text: str, wanted: _Wanted) -> _Found:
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
            yield number, value[names[_question_column(names, wanted.column, number)]], value


def _workbook(body: bytes, wanted: _Wanted, warn: _Warn) -> _Found:
    """The first visible sheet that has the header."""
    if not (sheets := sheets_in(body)):
        return
    headed = ((table, found) for table in map(SheetTable, sheets) if (found := _sheet_header(table, wanted)))
    table, found = next(headed, None) or (SheetTable(sheets[0]), None)
    if len(sheets) > 1:
        warn(f"Of {len(sheets)} sheets, only {table.sheet.name} is read.")
    if not found:
        _, line, names = _no_header({"": table.head()}, wanted, is_csv=True)
        found = range(line, line + 1), names
    (lines, names), width = found, range(len(found[1]))
    rows = {number: cells for number, cells in table.rows.items() if number >= lines[0]}
    # Not the columns of a title alone.
    used = [at for at in width if any(cells[at] or isinstance(cells[at], Shown) for cells in rows.values())]
    records = (CsvRecord(number, number, [cells[at] for at in used]) for number, cells in rows.items())
    heads = {"": [record for record in table.head() if record.line not in lines]}
    # A workbook with macros cannot be saved as .xlsx.
    can_copy = table.sheet.part and is_plain_xlsx(body)
    origin = Origin(body, table.sheet.part, lines[-1], table.last_column) if can_copy else None
    for line, question, cells in _table(heads, ("", lines[-1], [names[at] for at in used]), records, wanted, warn):
        if origin:
            cells = placed = Placed(cells)
            placed.origin, placed.row = origin, line
        yield line, question, cells


def _sheet_header(table: SheetTable, wanted: _Wanted) -> tuple[range, list[str]] | None:
    """Its rows, and the names. Cost merged over Min makes Cost Min, unless the command asks for plain Min."""
    single = wanted.header_in({"": table.head()})
    for stack in table.stacks():
        if single and single[1] not in stack:
            continue
        columns = table.parts(stack)
        lowest = [parts[-1] if parts else "" for parts in columns]
        names = [
            name if lowest.count(name) == 1 and wanted.asks_for(name) else " ".join(parts)
            for name, parts in zip(lowest, columns, strict=True)
        ]
        if wanted.header_in({"": [CsvRecord(1, 1, names)]}):
            return stack, names
    return (range(single[1], single[1] + 1), single[2]) if single else None


def _table(heads: _Heads, found: _Header, records: Iterable[CsvRecord], wanted: _Wanted, warn: _Warn) -> _Found:
    delimiter, header_line, header = found
    at = _question_column(header, wanted.column, header_line) if wanted.named is None else 0
    if any(record.line < header_line for record in heads[delimiter]):
        warn(f"Line {header_line} is taken for the header, and what stands above it for a title.")
    for name in wanted.named or ():
        if header.count(same := next((cell for cell in header if _plain(cell) == _plain(name)), "?")) > 1:
            raise ValueError(f"several columns are named {same}. Rename all but one.")
    names = _distinct(header)
    for _, line, cells in records:
        if len(header) == 1 and delimiter:  # a comma belongs to the question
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


def _header_naming(heads: _Heads, named: Sequence[str]) -> _Header | None:
    """The first row that has the most of these names. One with a single cell may be a title, so it comes last."""
    wanted = set(map(_plain, named))
    found = [(delimiter, line, cells) for delimiter, head in heads.items() for _, line, cells in head]

    def misfit(row: _Header) -> tuple[int, bool, int, int]:
        return len(wanted.difference(map(_plain, row[2]))), filled(row[2]) == 1, row[1], -len(row[2])

    return min((row for row in found if misfit(row)[0] < len(wanted)), key=misfit, default=None)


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


def _no_header(heads: _Heads, wanted: _Wanted, *, is_csv: bool) -> _Header:
    """A list of questions, unless most rows have the same several cells."""
    delimiter, column = separated.likeliest(heads), wanted.column
    head = heads[delimiter]
    width, count = separated.usual_width(head)
    if wanted.named is not None and head:  # its columns are listed, to correct the field by
        widest = max(filled(record.cells) for record in head)
        return next((delimiter, line, cells) for _, line, cells in head if 2 * filled(cells) > widest)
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
